# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: beta by b, on every tenth face of part one"
methods: [adaboost]
test: [umist-seen]
test_every: 10
sweep:
  adaboost.beta: [1.0, 1.4, 1.8]
  adaboost.b: [0, 0.5, 1.1, 2]
