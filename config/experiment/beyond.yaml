# @package _global_
# The Table 1 protocol. The papers' methods train on their single image, as in Table 1.
train: t91
test: [table1]
methods: [bicubic, zeyde, dual, dual-projected, cascade-single, cascade-fast, cascade]
border: 5
variants:
  - {name: zeyde, method: zeyde, set: train=hr049}
  - {name: dual, method: dual, set: train=hr049}
  - {name: dual-projected, method: dual, set: train=hr049 dual.projection=true}
  - {name: cascade-single, method: cascade, set: train=hr049 cascade.stages=2}
