# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: Dual-dictionary learning
note: Demo on stand-in images, not the papers' data.
train: demo-train
test: [demo-test]
