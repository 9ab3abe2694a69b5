# The keys are those of dual.yaml.
atoms: [1000]
patch_size: 9
stride: null
sparsity: 3
iterations: 20
pca_energy: 0.999
max_patches: 200000
projection: false
