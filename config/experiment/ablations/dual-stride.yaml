# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: "Dual: stride"
methods: [dual]
dual: {patch_size: 9}  # A stride of 8 is then the paper's overlap of one pixel.
sweep:
  dual.stride: [1, 2, 4, 8]
