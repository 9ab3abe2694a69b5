# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: whitening floor by flat guard, on every tenth face"
methods: [adaboost]
test: [umist-unseen]
test_every: 10
sweep:
  adaboost.whitening_floor: [1.0e-09, 1.0e-05]
  adaboost.flat_guard: [0, 10]
