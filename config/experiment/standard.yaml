# @package _global_
defaults:
  - override /degradation: bicubic

train: t91
test: [set5, set14]
methods: [bicubic, zeyde, dual, cascade-fast, cascade]
colour: luma
border: scale
