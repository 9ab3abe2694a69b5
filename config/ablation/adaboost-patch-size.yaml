title: "AdaBoost: patch size, on every tenth face"
parts:
  - experiment: faces
    set: methods=[spline,adaboost] test_every=10 adaboost.patch_size=7,11,15,19
