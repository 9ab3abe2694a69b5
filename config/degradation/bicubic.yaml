# The standard protocol: MATLAB-style antialiased reduction. It ignores size, sigma and order.
scale: 2
kernel: bicubic
size: 5
sigma: 1.0
order: blur-first
noise: 0.0
rounding: true
jpeg: 0.0
