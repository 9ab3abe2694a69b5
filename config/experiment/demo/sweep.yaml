# @package _global_
defaults:
  - /experiment/demo/table1
  - _self_

title: A sweep over sparsity
methods: [dual]
sweep:
  dual.sparsity: [1, 3]
