# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost: patch normalisation, on every tenth face"
methods: [adaboost]
test: [umist-unseen]
test_every: 10
sweep:
  adaboost.remove_mean: [false, true]
  adaboost.norm_offset: [0, 100]
