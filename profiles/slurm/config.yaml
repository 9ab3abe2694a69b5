# Add your cluster's names with --default-resources slurm_account=... slurm_partition=...
executor: slurm
jobs: 100
local-cores: 2
latency-wait: 60
retries: 2  # Each attempt asks for more memory and time.
