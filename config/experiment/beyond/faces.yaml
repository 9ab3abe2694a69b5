# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: The cascade and A+ on the faces
report: plain
test: [umist-unseen]
methods: [spline, adaboost, aplus, cascade]
