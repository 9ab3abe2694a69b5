title: "Cascade: stages by self-ensemble, on the validation split of T91"
parts:
  - experiment: standard
    set: methods=cascade train=t91-training test=t91-validation cascade.stages=1,2,4,8 cascade.views=1,8
