# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: orientations, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  adaboost.orientations: [1, 2, 4, 8, 12]
