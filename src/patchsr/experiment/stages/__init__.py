"""One file per Snakemake rule. Each `run(job)` reads the job's inputs and writes its output."""
