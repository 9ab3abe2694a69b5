# @package _global_
defaults:
  - override /degradation: bicubic

title: "Cascade: a small one without each of its parts"
train: t91-training
test: [t91-validation]
cascade: {stages: 3, branches: [16, 16], samples: 2500000, refits: 2}
methods:
  [cascade, no-refits, no-similar, no-last-update, no-weighting, no-rotation, no-shapes, no-isotropy, no-damping, one-view]
variants:
  - {name: no-refits, method: cascade, set: cascade.refits=0}
  - {name: no-similar, method: cascade, set: cascade.similar=0}
  - {name: no-last-update, method: cascade, set: cascade.last_update=false}
  - {name: no-weighting, method: cascade, set: cascade.weighting=false}
  - {name: no-rotation, method: cascade, set: cascade.rotated=0}
  - {name: no-shapes, method: cascade, set: cascade.synthetic=0}
  - {name: no-isotropy, method: cascade, set: cascade.isotropy=0}
  - {name: no-damping, method: cascade, set: cascade.damping=1}
  - {name: one-view, method: cascade, set: cascade.views=1}
