title: "AdaBoost: orientations, on every tenth face"
parts:
  - experiment: faces
    set: methods=[spline,adaboost] test_every=10 adaboost.orientations=1,2,4,8,12
