# @package _global_
defaults:
  - /experiment/beyond/table1
  - _self_

title: Noise that training did not see
report: plain
published: false
methods: [bicubic, dual, cascade-fast, cascade, blind]
sweep:
  test_degradation.noise: [0, 1, 2, 5]
