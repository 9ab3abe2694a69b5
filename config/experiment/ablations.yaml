experiments: [ablations/*]
