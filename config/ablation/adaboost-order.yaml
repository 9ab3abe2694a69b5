title: "AdaBoost: degradation order, on every tenth face"
parts:
  - experiment: faces
    set: methods=[spline,adaboost] test_every=10 degradation.order=decimate-first,blur-first
