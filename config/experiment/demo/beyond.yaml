# @package _global_
defaults:
  - /experiment/demo/table1
  - _self_

title: Beyond the papers
report: beyond
methods: [bicubic, dual, cascade-fast, cascade]
cascade: {stages: 2, samples: 300000, branches: [8, 8], refits: 1, similar: 0}
cascade-fast: {samples: 300000, branches: [8, 8], refits: 1}
