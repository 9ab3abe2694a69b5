"""What the kernels stand on: compilation, threads, vector registers and matrix products."""
