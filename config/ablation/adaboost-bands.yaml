title: "AdaBoost: bands, on every tenth face"
parts:
  - experiment: faces
    set: methods=[spline,adaboost] test_every=10 adaboost.bands=pyramid,residual
