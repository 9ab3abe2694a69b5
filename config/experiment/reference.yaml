# This target also copies its tables to results/reference.
experiments: [all, beyond, benchmark, ablations]
