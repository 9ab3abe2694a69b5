# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: "Dual: patch size"
methods: [dual]
sweep:
  dual.patch_size: [5, 7, 9, 11, 13]
  seed: [0, 1, 2]
