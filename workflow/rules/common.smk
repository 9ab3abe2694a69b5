import shlex

from patchsr.errors import InputError
from patchsr.experiment.store import read_job

ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "environment.yml")
RUN_JOB = shlex.join([sys.executable, str(ROOT / "workflow/scripts/run_job.py")])


wildcard_constraints:
    key=r"[\w-]+",


def make_plan():
    """Check the command line, and write the files of the jobs that it needs."""
    from snakemake.cli import get_argument_parser

    from patchsr.experiment.plan import Plan

    # Snakemake tells a workflow its targets only after it has been parsed.
    targets = get_argument_parser().parse_known_args()[0].targets or []
    try:
        plan = Plan(ROOT, config, targets)
    except InputError as error:
        print(f"patchsr: {error}", file=sys.stderr)
        sys.exit(2)
    if "show_config" in targets:
        print(plan.describe())
        sys.exit(0)
    plan.graph.write()
    # Cluster jobs do not need --config, and a quote in it would break their command line.
    workflow.config_settings.config_args = []
    return plan


def job_inputs(wildcards):
    return list(read_job(wildcards.key).inputs.values())


def job_threads(wildcards):
    return 8 if read_job(wildcards.key).heavy else 1


def job_memory(wildcards, attempt):
    return attempt * (4000 if read_job(wildcards.key).heavy else 2000)


# A job on a cluster parses this file again. It reads only its own file, so edits cannot hurt it.
PLAN = None if workflow.remote_exec else make_plan()
WANTED = PLAN.files() if PLAN else []
