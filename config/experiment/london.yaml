# @package _global_
defaults:
  - /experiment/faces
  - _self_

title: Resolution enhancement by AdaBoost, on faces that may be published
dataset: london
