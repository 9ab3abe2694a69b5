# The standard protocol: MATLAB-style antialiased reduction, which is not rounded.
kernel: bicubic
