# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: "Dual: blur in training against blur in test"
methods: [dual]
sweep:
  degradation.sigma: [0.8, 1.0, 1.4]
  test_degradation.sigma: [0.8, 1.0, 1.4]
