# @package _global_
defaults:
  - override /degradation: photos

train: t91
test: [set14]
methods: [shipped]
border: scale
variants:
  # No projection, since the true kernel of a real picture is unknown.
  - name: shipped
    method: cascade-fast
    set: >-
      cascade-fast.branches=[16,16] cascade-fast.contrasts=3
      cascade-fast.samples=30000000 cascade-fast.projection=false
