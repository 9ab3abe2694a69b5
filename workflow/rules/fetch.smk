rule fetch:
    """Fetch and verify a dataset, and store its grey images."""
    output:
        "results/store/fetch/{key}.npz",
    log:
        "results/store/logs/fetch/{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=job_memory,
        runtime=30,
    params:
        run_job=RUN_JOB,
    message:
        "fetch {wildcards.key}"
    shell:
        "{params.run_job} {wildcards.key} {threads} 2>&1 | tee {log}"
