# @package _global_
defaults:
  - /experiment/demo/table1
  - _self_

title: Beyond the papers
report: beyond
methods: [bicubic, dual, cascade-fast, cascade]
cascade: {stages: 2, samples: 500000, branches: [16, 16], refits: 1}
cascade-fast: {samples: 1000000, refits: 1}
