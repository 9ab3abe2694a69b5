# From a dataset to its scores. A `key` is the hash of a job's settings, inputs and code.


rule fetch:
    """Fetch and verify a dataset, and store its images."""
    output:
        "results/store/fetch/{dataset}-{key}.npz",
    log:
        "results/store/logs/fetch/{dataset}-{key}.log",
    benchmark:
        "results/store/benchmarks/fetch/{dataset}-{key}.tsv"
    localrule: True  # A cluster's nodes may have no network.
    resources:
        mem_mb=memory,
        runtime=minutes(30),
    params:
        settings=job_settings,
    message:
        "fetch {wildcards.dataset}"
    script:
        "../scripts/fetch.py"


rule degrade:
    """Make the low-resolution test images."""
    input:
        images=grey_images,
    output:
        "results/store/degrade/{dataset}-x{scale}-{key}.npz",
    log:
        "results/store/logs/degrade/{dataset}-x{scale}-{key}.log",
    benchmark:
        "results/store/benchmarks/degrade/{dataset}-x{scale}-{key}.tsv"
    resources:
        mem_mb=memory,
        runtime=minutes(10),
    params:
        settings=job_settings,
    message:
        "degrade {wildcards.dataset} x{wildcards.scale}"
    script:
        "../scripts/degrade.py"


rule train:
    """Train one method."""
    input:
        images=grey_images,
        base=base_model,
    output:
        "results/store/train/{method}-{dataset}-x{scale}-{key}.npz",
    log:
        "results/store/logs/train/{method}-{dataset}-x{scale}-{key}.log",
    benchmark:
        "results/store/benchmarks/train/{method}-{dataset}-x{scale}-{key}.tsv"
    priority: 1
    threads: training_threads
    resources:
        mem_mb=memory,
        runtime=minutes(60),
    params:
        settings=job_settings,
    message:
        "train {wildcards.method} on {wildcards.dataset} x{wildcards.scale}"
    script:
        "../scripts/train.py"


rule infer:
    """Apply one model to one dataset."""
    input:
        model=trained_model,
        low=degraded_images,
    output:
        "results/store/infer/{method}-{dataset}-x{scale}-{key}.npz",
    log:
        "results/store/logs/infer/{method}-{dataset}-x{scale}-{key}.log",
    benchmark:
        "results/store/benchmarks/infer/{method}-{dataset}-x{scale}-{key}.tsv"
    threads: inference_threads
    resources:
        mem_mb=memory,
        runtime=minutes(30),
    params:
        settings=job_settings,
    message:
        "infer {wildcards.method} on {wildcards.dataset} x{wildcards.scale}"
    script:
        "../scripts/infer.py"


rule outside:
    """Take one dataset's estimates from a folder, a network or a saved model."""
    input:
        images=grey_images,
        low=degraded_images,
    output:
        "results/store/outside/{method}-{dataset}-x{scale}-{key}.npz",
    log:
        "results/store/logs/outside/{method}-{dataset}-x{scale}-{key}.log",
    benchmark:
        "results/store/benchmarks/outside/{method}-{dataset}-x{scale}-{key}.tsv"
    threads: inference_threads
    resources:
        mem_mb=memory,
        runtime=minutes(30),
    params:
        settings=job_settings,
    message:
        "take {wildcards.method} on {wildcards.dataset} x{wildcards.scale}"
    script:
        "../scripts/outside.py"


rule score:
    """Score one method on one dataset."""
    input:
        images=grey_images,
        estimates=estimated_images,
    output:
        "results/store/score/{method}-{dataset}-x{scale}-{key}.json",
    log:
        "results/store/logs/score/{method}-{dataset}-x{scale}-{key}.log",
    benchmark:
        "results/store/benchmarks/score/{method}-{dataset}-x{scale}-{key}.tsv"
    threads: scoring_threads
    resources:
        mem_mb=memory,
        runtime=minutes(10),
    params:
        settings=job_settings,
    message:
        "score {wildcards.method} on {wildcards.dataset} x{wildcards.scale}"
    script:
        "../scripts/score.py"
