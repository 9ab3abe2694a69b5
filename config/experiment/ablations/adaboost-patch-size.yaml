# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: patch size, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  adaboost.patch_size: [7, 11, 15, 19]
