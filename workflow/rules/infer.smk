rule infer:
    """Apply one model to one dataset."""
    input:
        job_inputs,
    output:
        "results/store/infer/{key}.npz",
    log:
        "results/store/logs/infer/{key}.log",
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=job_memory,
        runtime=30,
    params:
        run_job=RUN_JOB,
    message:
        "infer {wildcards.key}"
    shell:
        "{params.run_job} {wildcards.key} {threads} 2>&1 | tee {log}"
