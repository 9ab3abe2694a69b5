atoms: [500, 500]     # one dictionary per stage
patch_size: 9
stride: null          # in high-resolution pixels; null is one low-resolution pixel
sparsity: 3
iterations: 20        # of K-SVD
pca_energy: 0.999
max_patches: 200000   # a random sample is used where the images hold more
projection: false     # project the result onto the observation (not in the paper)
