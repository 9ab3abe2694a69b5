# @package _global_
defaults:
  - /experiment/demo/table1
  - _self_

title: Beyond the papers
report: beyond
methods: [bicubic, dual, cascade-fast, cascade]
cascade: {stages: 2, samples: 150000, branches: [8, 8], refits: 0, similar: 0, rotated: 0, synthetic: 0}
cascade-fast: {stages: 1, samples: 150000, branches: [8, 8], refits: 0, rotated: 0, synthetic: 0}
