# @package _global_
defaults:
  - standard
  - _self_

title: The benchmark
report: benchmark
test: [set5, set14, b100, urban100]
methods: [bicubic, lanczos, deconvolution, scsr, zeyde, gr, anr, ne-ls, ne-nnls, ne-lle, aplus, raisr, dual, cascade-fast, cascade]
metrics: [psnr, ssim, time]
variants:  # These two are too slow for the large sets.
  - {name: scsr, method: scsr, test: [set5, set14]}
  - {name: ne-nnls, method: ne-nnls, test: [set5, set14]}
