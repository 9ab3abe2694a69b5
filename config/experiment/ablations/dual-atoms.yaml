# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: "Dual: dictionary sizes"
methods: [dual]
sweep:
  dual.atoms: [[125, 125], [250, 250], [250, 750], [500, 500], [750, 250], [1000, 1000]]
  seed: [0, 1, 2]
