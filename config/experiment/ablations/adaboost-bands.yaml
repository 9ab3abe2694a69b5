# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: bands and low part, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  adaboost.bands: [residual, pyramid]
  adaboost.high_pass: [true, false]
  adaboost.low_part: [spline, pyramid]
