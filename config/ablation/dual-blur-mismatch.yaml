title: "Dual: blur in training against blur in test"
parts:
  - experiment: table1
    set: methods=dual degradation.sigma=0.8,1.0,1.4 test_degradation.sigma=0.8,1.0,1.4
