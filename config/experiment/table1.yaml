# @package _global_
title: Dual-dictionary learning
report: table1
train: hr049
test: [table1]
methods: [bicubic, deconvolution, zeyde, dual]
colour: grey
round_result: false
border: 5
