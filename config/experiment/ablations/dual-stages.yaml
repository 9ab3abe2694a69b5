# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: "Dual: 1 to 4 stages with 1000 atoms in all"
methods: [dual]
sweep:
  dual.atoms: [[1000], [500, 500], [334, 333, 333], [250, 250, 250, 250]]
  seed: [0, 1, 2]
