# The input functions. Nothing is composed or planned before it is asked for.

import functools
import gc
import json
import os
import re
from pathlib import Path

from snakemake.common.configfile import load_configfile
from snakemake.utils import available_cpu_count

from patchsr.errors import InputError
from patchsr.store import files as store
from patchsr.methods import method_names
from patchsr.storage import write_text

ROOT = (
    Path(workflow.current_basedir.get_path_or_uri(secret_free=True))
    .resolve()
    .parents[1]
)
FILES = ROOT / "config/experiment"
EXPERIMENTS = sorted(
    p.relative_to(FILES).as_posix()[:-5] for p in FILES.rglob("[!.]*.yaml")
)
FOLDER = "results/{name}/{experiment}"
MOST_THREADS_ON_A_CLUSTER = 8

# A default in profiles/default would override a cluster's profile, and cap its jobs.
ALL_CORES = workflow.resource_settings.cores is None
if ALL_CORES:
    workflow.resource_settings.cores = available_cpu_count()


def one_of(names):
    return "|".join(map(re.escape, sorted(names, key=len, reverse=True)))


wildcard_constraints:
    name=store.NAME,
    experiment=one_of(set(EXPERIMENTS) - {"demo"}),
    page="demo/|",
    method=one_of(method_names()) + r"|(?:folder|onnx|model)_\w+",
    dataset=r"[\w-]+",
    scale=r"\d",
    key=r"[0-9a-f]{16}",


# What the user asked for


def config_layers():
    """Each config file and then --config, whose `name` is taken as typed: 1.10 is not 1.1."""
    settings = workflow.config_settings
    if config != settings.overwrite_config:  # A module was given its own config.
        return [config]
    command_line = dict(settings.config)
    if not isinstance(command_line.get("name", ""), str):
        typed = [text[5:] for text in settings.config_args if text.startswith("name=")]
        command_line["name"] = typed[-1]
    return [*map(load_configfile, settings.configfiles), command_line]


@functools.cache
def request():
    # Planning makes many objects and no garbage, and looking for it would take a fifth of the time.
    gc.freeze()
    gc.set_threshold(100_000)
    from patchsr.experiment.request import (
        Request,
    )  # Cluster jobs do not pay for this import.

    if ALL_CORES and workflow.local_exec:
        workflow.global_resources["_cores"] = workflow.resource_settings.cores
    asked = Request(ROOT, config_layers())
    for target in sorted(workflow.dag_settings.targets):
        if workflow.is_rule(target):
            if experiment := workflow.get_rule(target).params.get("target"):
                asked.add_target(experiment)
        else:
            asked.add_path(Path(os.path.relpath(target)))
    # Cluster jobs do not need --config, and a quote in it would break their command line.
    if workflow.non_local_exec:
        workflow.config_settings.config_args = []
    return asked


def plan(wildcards):
    return request().checked_plan(wildcards.name, wildcards.experiment)


# Jobs that fill the store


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


# Jobs that fill readable folders


def shown(*files):
    """Outputs in an experiment's folder that also appear in `--report`."""
    category = "{name}: {experiment}"
    return [report(f"{FOLDER}/{file}", category=category) for file in files]


def figures(*names):
    """Each figure as a picture, a PDF, and a LaTeX float with its caption."""
    return shown(*expand("{figure}.{form}", figure=names, form=["png", "pdf", "tex"]))


def marker(path, key):
    """A file that changes when `key` does, so that what was made under another key looks old."""
    file = store.STORE / "markers" / f"{path}.key"
    if not (file.exists() and file.read_text(errors="replace") == key):
        write_text(file, key)
    return str(file)


def folder_marker(wildcards):
    return marker(
        f"{wildcards.name}/{wildcards.experiment}/settings", plan(wildcards).key
    )


def folder_record(wildcards):
    return plan(wildcards).record | {"files": names_of(plan(wildcards).rules)}


def of_runs(*roles):
    """The input function for some kinds of file of all runs of an experiment."""

    def files(wildcards):
        runs = plan(wildcards).record["runs"]
        return sorted(
            {
                run["files"][role]
                for run in runs
                for role in roles
                if role in run["files"]
            }
        )

    return files


def settings_for(rule_name):
    """The input function for an experiment's settings, which refuses a figure that it lacks."""

    def file(wildcards):
        if rule_name not in plan(wildcards).rules:
            made = ", ".join(names_of(plan(wildcards).rules))
            raise InputError(
                f"with these settings, {wildcards.experiment} makes only {made}"
            )
        return f"{FOLDER}/{store.RECORD}".format(**wildcards)

    return file


def names_of(rule_names):
    return [
        Path(file).name for name in rule_names for file in getattr(rules, name).output
    ]


def every_table_and_figure(wildcards):
    from patchsr.experiment.plan import RULES

    return names_of(RULES)


def folder_files(name, experiments):
    return [
        f"results/{name}/{experiment}/{file}"
        for experiment in experiments
        for file in (store.RECORD, *names_of(request().plan(name, experiment).rules))
    ]


def page_inputs(wildcards):
    experiments = request().on_page(wildcards.name, wildcards.page)
    key = request().page_key(wildcards.name, wildcards.page)
    return [
        marker(f"{wildcards.name}/{wildcards.page}index", key),
        *folder_files(wildcards.name, experiments),
    ]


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
