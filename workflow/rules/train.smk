rule train:
    """Train one method."""
    input:
        job_inputs,
    output:
        "results/store/train/{key}.npz",
    log:
        "results/store/logs/train/{key}.log",
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=job_memory,
        runtime=60,
    params:
        run_job=RUN_JOB,
    message:
        "train {wildcards.key}"
    shell:
        "{params.run_job} {wildcards.key} {threads} 2>&1 | tee {log}"
