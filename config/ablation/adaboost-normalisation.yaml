title: "AdaBoost: patch normalisation, on every tenth face"
parts:
  - experiment: faces
    set: methods=adaboost test=umist-unseen test_every=10 adaboost.remove_mean=false,true adaboost.norm_offset=0,100
