title: "AdaBoost: whitening floor by flat guard, on every tenth face"
parts:
  - experiment: faces
    set: methods=adaboost test=umist-unseen test_every=10 adaboost.whitening_floor=1e-9,1e-5 adaboost.flat_guard=0,10
