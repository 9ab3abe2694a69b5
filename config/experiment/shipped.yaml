# @package _global_
# The models in the package, which `snakemake models` trains and puts there.
defaults:
  - override /degradation: bicubic

title: The shipped models
train: bsd200  # T91 is too soft to teach the picker what crisp photographs look like.
test: [set14]
methods: [blind]
colour: grey
round_result: false
degradation: {rounding: true}
blind:
  stages: ${by_scale:3,2,2}
  contrasts: ${by_scale:3,2,2}
  samples: ${by_scale:16000000,6000000,5000000}
  refits: ${by_scale:3,2,2}
  judged: 3000
sweep:
  degradation.scale: [2, 3, 4]
