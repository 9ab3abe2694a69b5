title: "Dual: noise in training and test"
parts:
  - experiment: table1
    set: methods=[bicubic,deconvolution,dual] degradation.noise=0,1,2,5,10
