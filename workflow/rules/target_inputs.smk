# The files that a name of targets.smk stands for.


def shows_config():
    return any(
        target.endswith("show_config") for target in workflow.dag_settings.targets
    )


def results_of(target):
    """The input function for all tables and figures of a target, and their page."""

    def files(wildcards):
        asked = request()
        experiments = asked.add_target(target)
        if shows_config():
            return str(FILES)
        pages = dict.fromkeys(
            f"results/{asked.name}/{store.page_of(name)}" for name in experiments
        )
        for experiment in experiments:
            for line in asked.notices(experiment):
                logger.warning(line)
        for page in pages:
            summaries = [
                f"results/{asked.name}/{name}/summary.json" for name in experiments
            ]
            logger.info(f"The page: {page}index.html", extra={"summaries": summaries})
        return folder_files(asked.name, experiments) + [
            page + Path(file).name.removeprefix("{page}")
            for page in pages
            for file in rules.page.output
        ]

    return files


def without_config(files):
    """What is committed is made from the defaults."""

    def checked(wildcards):
        if config:
            raise InputError(
                "reference and models are made from the defaults, without --config"
            )
        return files(wildcards)

    return checked


def shipped_models(wildcards):
    runs = request().plan("paper", "shipped").record["runs"]
    return {
        f"x{run['settings']['degradation.scale']}": run["files"]["model"]
        for run in runs
    }


def print_config(wildcards):
    print(request().describe())
    return str(FILES)  # With an input that exists, there is nothing to be done.


def alone(wildcards):
    """A run that is under way needs files that no folder names yet."""
    if len(workflow.dag_settings.targets) > 1 or config:
        raise InputError("prune takes no other target and no --config")
    if any(Path(".snakemake/locks").glob("*")):
        raise InputError(
            "another run is under way; if it was killed, do `snakemake --unlock`"
        )
    return []
