# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: "Dual: sparsity"
methods: [dual]
sweep:
  dual.sparsity: [1, 2, 3, 5, 8]
  seed: [0, 1, 2]
