# The AdaBoost paper.
scale: 2
kernel: gaussian
size: 3
sigma: 0.6
order: decimate-first
noise: 0.0
rounding: true
jpeg: 0.0
