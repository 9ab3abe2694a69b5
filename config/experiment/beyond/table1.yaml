# @package _global_
defaults:
  - /experiment/table1
  - _self_

title: The cascade on the images of Table 1
report: beyond
train: t91
methods: [bicubic, zeyde, dual, dual-projected, cascade-single, cascade-fast, cascade]
published: true
variants:  # These rows train on the paper's single image.
  - {name: zeyde, method: zeyde, train: hr049}
  - {name: dual, method: dual, train: hr049}
  - {name: dual-projected, title: "Dual, projected", method: dual, train: hr049, set: dual.projection=true}
  - {name: cascade-single, title: "Cascade, 2 stages", method: cascade, train: hr049, set: cascade.stages=2}
