# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: degradation order, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  degradation.order: [decimate-first, blur-first]
