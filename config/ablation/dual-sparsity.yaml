title: "Dual: sparsity"
parts:
  - experiment: table1
    set: methods=dual dual.sparsity=1,2,3,5,8 seed=0,1,2
