# The preset `best`.
stages: 8
branches: [32, 32]    # of the tree of anchors, at each level
contrasts: 3          # classes of patch contrast, each with regressors of its own
dimensions: 32        # of the features
span: 2               # a patch's side, in low-resolution pixels
samples: 12000000     # fresh patches per stage
shrinkage: 100.0      # how many samples the parent's regressor counts for
smallest_zoom: 0.5    # of the augmented copies
projection: true
views: 8              # flips and turns that each stage averages over
