# What the user asked for. Nothing is composed or planned before it is asked for.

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


def lift_default_rate_limit():
    """It is meant for clusters, and makes the scheduler wake once a second for each job so far."""
    settings = workflow.scheduling_settings
    limit = settings and settings.max_jobs_per_timespan
    if workflow.local_exec and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        settings.max_jobs_per_timespan = None


@functools.cache
def request():
    # Planning makes many objects and no garbage, and looking for it would take a fifth of the time.
    gc.freeze()
    gc.set_threshold(100_000)
    # Cluster jobs do not pay for this import.
    from patchsr.experiment.request import Request

    if ALL_CORES and workflow.local_exec:
        workflow.global_resources["_cores"] = workflow.resource_settings.cores
    lift_default_rate_limit()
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
