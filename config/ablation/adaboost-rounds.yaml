title: "AdaBoost: rounds, on every tenth face"
parts:
  - experiment: faces
    set: methods=[spline,adaboost] test_every=10 adaboost.rounds=100,1000,5000,20000
