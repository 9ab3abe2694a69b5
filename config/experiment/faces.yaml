# @package _global_
defaults:
  - override /degradation: faces

title: Resolution enhancement by AdaBoost
report: faces
dataset: umist  # or orl, or london
train: ${dataset}-seen
test: ["${dataset}-seen", "${dataset}-unseen"]
seen: ["${dataset}-seen"]  # The paper also tests on the part that it trains on.
methods: [spline, adaboost, adaboost-b1.1, adaboost-literal, nearest, ridge, dual]
metrics: [psnr, ssim, bias]
colour: grey
round_result: false
border: 0
variants:
  - {name: adaboost-b1.1, title: "AdaBoost, b=1.1", method: adaboost, set: adaboost.b=1.1}
