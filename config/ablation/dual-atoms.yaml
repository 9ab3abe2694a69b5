title: "Dual: dictionary sizes"
parts:
  - experiment: table1
    set: methods=dual dual.atoms=[125,125],[250,250],[250,750],[500,500],[750,250],[1000,1000] seed=0,1,2
