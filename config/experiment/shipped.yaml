# @package _global_
defaults:
  - override /degradation: photos

train: t91
test: [set14]
methods: [cascade]
border: scale
