# What a job of store.smk reads, and the cores and memory that it gets.

MOST_THREADS_ON_A_CLUSTER = 8


@functools.cache
def job_by_key(key):
    """A cluster job reads its own file, so configs can be edited while it waits."""
    file = store.STORE / "jobs" / f"{key}.json"
    if workflow.remote_exec:
        return json.loads(file.read_bytes())
    if key not in request().jobs.by_key:
        raise InputError(f"no target needs the job {key}; name its experiment as well")
    job = request().jobs.by_key[key]
    if workflow.non_local_exec and not workflow.dryrun:
        write_text(file, json.dumps(job))
    if store.remove_if_damaged(Path(job["output"])):
        logger.warning(f"{job['output']} was damaged and has been removed")
    return job


def made_by_key(role):
    return lambda wildcards: job_by_key(wildcards.key)["inputs"].get(role, [])


grey_images = made_by_key("images")
degraded_images = made_by_key("low")
base_model = made_by_key("base")
trained_model = made_by_key("model")
estimated_images = made_by_key("estimates")


def job_settings(wildcards):
    return job_by_key(wildcards.key)["settings"]


def megapixels(file):
    """Of the images in a file of the store; none before it is made."""
    return store.count_pixels(file) / 1e6 if os.path.exists(file) else 0


def threads_for(wildcards, size):
    """Small jobs run side by side. One that would take many seconds gets all cores."""
    if size < 4 and not job_by_key(wildcards.key)["heavy"]:
        return 1
    on_a_cluster = workflow.non_local_exec or workflow.remote_exec
    return (
        MOST_THREADS_ON_A_CLUSTER if on_a_cluster else workflow.resource_settings.cores
    )


def training_threads(wildcards, input):
    return threads_for(wildcards, megapixels(input.images))


def inference_threads(wildcards, input):
    return threads_for(wildcards, megapixels(input.low) * int(wildcards.scale) ** 2)


def scoring_threads(wildcards, input):
    return threads_for(wildcards, megapixels(input.estimates))


def memory(wildcards, input, attempt):
    base = 4000 if job_by_key(wildcards.key)["heavy"] else 2000
    return attempt * round(base + 16 * min(sum(map(megapixels, input)), 200))


def minutes(base):
    return lambda wildcards, attempt: attempt * base
