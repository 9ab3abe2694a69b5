# Real pictures: bicubic, area or Lanczos reduction, sometimes compressed.
kernel: mixed
rounding: true
jpeg: 0.3
