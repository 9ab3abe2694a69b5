# The preset `fast`. The keys are explained in cascade.yaml.
stages: 1
branches: [32, 32]
contrasts: 1
dimensions: 32
span: 2
samples: 12000000
shrinkage: 100.0
smallest_zoom: 0.5
projection: true
views: 1
