# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: "AdaBoost as printed: its readings, on every tenth face"
methods: [spline, adaboost-literal]
test: [umist-unseen]
test_every: 10
sweep:
  adaboost-literal.norm: [joint, low]
  adaboost-literal.low_part: [pyramid, spline]
  adaboost-literal.high_pass: [true, false]
  adaboost-literal.b: [1.1, 0]
