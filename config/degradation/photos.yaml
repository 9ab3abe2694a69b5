# Real pictures: bicubic, area or Lanczos reduction, sometimes compressed.
scale: 2
kernel: mixed
size: 5
sigma: 1.0
order: blur-first
noise: 0.0
rounding: true
jpeg: 0.3
