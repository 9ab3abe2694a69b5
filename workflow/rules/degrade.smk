rule degrade:
    """Make the low-resolution test images."""
    input:
        job_inputs,
    output:
        "results/store/degrade/{key}.npz",
    log:
        "results/store/logs/degrade/{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=job_memory,
        runtime=10,
    params:
        run_job=RUN_JOB,
    message:
        "degrade {wildcards.key}"
    shell:
        "{params.run_job} {wildcards.key} {threads} 2>&1 | tee {log}"
