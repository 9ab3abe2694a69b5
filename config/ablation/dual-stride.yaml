title: "Dual: stride"
parts:
  - experiment: table1
    set: methods=dual dual.stride=1,2,4,8
