# @package _global_
defaults:
  - override /degradation: bicubic

title: "Cascade: stages by self-ensemble, on the validation split of T91"
methods: [cascade]
train: t91-training
test: [t91-validation]
sweep:
  cascade.stages: [1, 2, 4, 8]
  cascade.views: [1, 8]
