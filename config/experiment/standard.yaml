# @package _global_
defaults:
  - override /degradation: bicubic

title: The standard protocol
train: t91
test: [set5, set14]
methods: [bicubic, zeyde, dual, cascade-fast, cascade]
published: true
zeyde:  # As Timofte et al. run it. Their own methods start from this very dictionary.
  atoms: [1024]
  patch_size: ${by_scale:6,9,12}
  filter_spacing: ${degradation.scale}
dual:
  patch_size: ${by_scale:6,9,12}
  filter_spacing: ${degradation.scale}
sweep:
  degradation.scale: [2, 3, 4]
