# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: negative sampling, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  adaboost.negative_quantile: [0, 0.5, 0.75, 0.9]
