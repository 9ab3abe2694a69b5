# The standard protocol: MATLAB-style antialiased reduction.
kernel: bicubic
rounding: true
