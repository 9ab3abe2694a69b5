rule score:
    """Score one method on one dataset."""
    input:
        job_inputs,
    output:
        "results/store/score/{key}.json",
    log:
        "results/store/logs/score/{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=job_memory,
        runtime=10,
    params:
        run_job=RUN_JOB,
    message:
        "score {wildcards.key}"
    shell:
        "{params.run_job} {wildcards.key} {threads} 2>&1 | tee {log}"
