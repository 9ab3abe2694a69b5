# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: three seeds, on all of part two"
test: [umist-unseen]
methods: [spline, adaboost, ridge]
sweep:
  seed: [0, 1, 2]
