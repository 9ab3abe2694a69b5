# @package _global_
defaults:
  - /experiment/demo/table1
  - _self_

title: Beyond the papers
report: beyond
methods: [bicubic, dual, cascade-fast, cascade]
cascade: {stages: 2, samples: 1000000, branches: [16, 16]}
cascade-fast: {samples: 1000000, branches: [16, 16]}
