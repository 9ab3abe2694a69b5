# @package _global_
defaults:
  - override /degradation: bicubic

title: The standard protocol
train: t91
test: [set5, set14]
methods: [bicubic, zeyde, dual, cascade-fast, cascade]
published: true
zeyde:
  patch_size: ${by_scale:9,13,16}
dual:
  patch_size: ${by_scale:9,13,16}
sweep:
  degradation.scale: [2, 3, 4]
