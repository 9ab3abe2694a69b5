experiments: [table1, faces]
