# What all experiments share. Each file of method/ is added under its own name.
defaults:
  - _self_
  - degradation: gaussian
  - experiment: table1

seed: 0
colour: grey          # grey: MATLAB's rgb2gray; luma: the Y of YCbCr
train_every: 1        # keep every n-th training image
test_every: 1
test_degradation: {}  # keys of `degradation` that differ for the test images
variants: []          # further rows that `methods` can name
