# @package _global_
defaults:
  - override /degradation: faces

dataset: umist  # or orl
train: ${dataset}-seen
test: ["${dataset}-seen", "${dataset}-unseen"]
methods: [spline, adaboost, adaboost-b1.1, adaboost-literal, nearest, ridge, dual]
border: 0
variants:
  - {name: adaboost-b1.1, method: adaboost, set: adaboost.b=1.1}
