# @package _global_
# The models in the package, which `snakemake models` trains and puts there.
defaults:
  - override /degradation: photos

title: The shipped models
train: t91
test: [set14]
methods: [cascade-fast]
colour: grey
round_result: false
cascade-fast:
  stages: ${by_scale:3,2,2}
  contrasts: 3
  samples: 30000000
  projection: false  # The true kernel of a real picture is unknown.
  # The plain fit. The preset's own gains on clean pictures, but loses on noisy and aliased ones.
  refits: 0
  routed: 32
  rotated: 0
  synthetic: 0
  weighting: false
  shrinkage: 100
  isotropy: 0
sweep:
  degradation.scale: [2, 3, 4]
