# The keys are explained in adaboost.yaml.
patch_size: 15
stride: 2
samples: 5000
remove_mean: true
norm_offset: 100.0
flat_guard: 10.0
beta: null
penalty: 0.01
