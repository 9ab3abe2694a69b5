# @package _global_
train: hr049
test: [table1]
methods: [bicubic, deconvolution, zeyde, dual]
border: 5
