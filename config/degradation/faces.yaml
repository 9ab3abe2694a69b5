# The AdaBoost paper.
size: 3
sigma: 0.6
order: decimate-first
rounding: true
