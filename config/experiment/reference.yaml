# This target also copies its tables to results/reference.
experiments: [all, london, beyond, benchmark, ablations]
