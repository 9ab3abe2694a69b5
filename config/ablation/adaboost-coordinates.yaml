title: "AdaBoost: feature coordinates, on every tenth face"
parts:
  - experiment: faces
    set: methods=[spline,adaboost] test_every=10 adaboost.coordinates=concatenated,mixed
