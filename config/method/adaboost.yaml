patch_size: 15
stride: 2
samples: 5000             # training positions, which are also the dictionary
remove_mean: true
norm_offset: 100.0        # patches are divided by their norm plus this
flat_guard: 10.0          # patches with a norm well under this get no detail
beta: null                # eq. 7; null is fitted on the training images
b: 0.0                    # eq. 8; 0 is the plain mean
orientations: 8
bands: residual           # or pyramid
coordinates: mixed        # or concatenated
low_dimensions: 100
high_dimensions: 40
pairs: 24                 # of canonical coordinates, when they are mixed
whitening_floor: 1.0e-5
negative_quantile: 0.75   # negatives are farther than this share of random pairs; 0 is random
test_samples: 5000        # held-out positions; each gives a positive and a negative sample
rounds: 20000
