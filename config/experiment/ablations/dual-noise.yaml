# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: "Dual: noise in training and test"
methods: [bicubic, deconvolution, dual]
sweep:
  degradation.noise: [0, 1, 2, 5, 10]
