# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: rounds, on every tenth face"
methods: [spline, adaboost]
test_every: 10
sweep:
  adaboost.rounds: [100, 1000, 5000, 20000]
