title: "AdaBoost: negative sampling, on every tenth face"
parts:
  - experiment: faces
    set: methods=[spline,adaboost] test_every=10 adaboost.negative_quantile=0,0.5,0.75,0.9
