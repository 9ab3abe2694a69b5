# Add your cluster's names with --default-resources slurm_account=... slurm_partition=...
executor: slurm
jobs: 100
cores: 800
local-cores: 2
latency-wait: 60
