"""Where a study's numbers came from."""

import datetime
import json
import platform
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from patchsr import __version__
from patchsr.experiment.store import Job, read_job, usage_file

_LIBRARIES = "numpy", "scipy", "numba", "scikit-image", "pillow", "hydra-core", "snakemake"


def provenance(job: Job) -> dict[str, Any]:
    """The commit, versions, config, seeds, data hashes and run times behind a report's job."""
    hashes: dict[str, str] = {}
    times = [["Job", "Stage", "Seconds", "Peak MB", "Threads"]]
    for key in job.inputs:
        earlier = read_job(key)
        hashes |= {file: sha256 for _, file, sha256 in earlier.settings.get("entries", ())}
        if usage_file(key).exists():
            usage = json.loads(usage_file(key).read_text())
            times.append([key, earlier.module.rpartition(".")[2], *map(str, usage.values())])
    versions = {"patchsr": __version__, "python": platform.python_version()} | {
        name: version(name) for name in _LIBRARIES
    }
    return {
        "facts": {
            "Reported": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC"),
            "Commit": _commit(Path(job.settings["root"])),
            "Overrides": job.settings["overrides"] or "none",
            "Seeds": ", ".join(map(str, sorted({run["seed"] for run in job.settings["runs"]}))),
            "Versions": ", ".join(f"{name} {number}" for name, number in versions.items()),
        },
        "config": yaml.safe_dump_all(
            job.settings["config"], sort_keys=False, default_flow_style=None, allow_unicode=True
        ),
        "hashes": "\n".join(f"{sha256}  {file}" for file, sha256 in hashes.items()),
        "times": times,
    }


def _commit(root: Path) -> str:
    if not ((root / ".git").exists() and shutil.which("git")):
        return "not a git checkout"
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12"]
    return (
        subprocess.run(
            command, cwd=root, capture_output=True, text=True, check=False
        ).stdout.strip()
        or "unknown"
    )
