# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: bands, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  adaboost.bands: [pyramid, residual]
