# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: Resolution enhancement by AdaBoost
note: Demo on stand-in images, not the papers' data.
dataset: demo
adaboost: {orientations: 4, rounds: 1000}
adaboost-literal: {orientations: 4, rounds: 1000}
