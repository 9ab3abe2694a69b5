title: "Dual: patch size"
parts:
  - experiment: table1
    set: methods=dual dual.patch_size=5,7,9,11,13 seed=0,1,2
