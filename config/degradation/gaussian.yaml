# The dual-dictionary paper.
scale: 2
kernel: gaussian
size: 5
sigma: 1.0
order: blur-first
noise: 0.0
rounding: false
jpeg: 0.0
