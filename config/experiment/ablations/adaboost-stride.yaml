# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: stride, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  adaboost.stride: [1, 2, 4, 8]
