# @package _global_
defaults:
  - /experiment/beyond/table1
  - _self_

title: A blur that training did not see
report: plain
published: false
methods: [bicubic, dual, cascade-fast, cascade, blind]
sweep:
  test_degradation.sigma: [0.6, 0.8, 1.0, 1.2, 1.6]
