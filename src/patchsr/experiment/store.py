"""The content-addressed store. A job's file holds all that it needs, so it never reads a config."""

import functools
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RESULTS = Path("results")
STORE = RESULTS / "store"
STAMP = ".key-"
"""Readable folders hold a file named so, with the key of the job that filled them."""


@dataclass(frozen=True)
class Job:
    """One call of `run(job)` in `module`."""

    key: str
    module: str
    output: str
    inputs: dict[str, str]
    settings: dict[str, Any]
    heavy: bool = False

    def input(self, role: str) -> Path:
        """The path of one input."""
        return Path(self.inputs[role])


def job_file(key: str) -> Path:
    """Where a job is described."""
    return STORE / "jobs" / f"{key}.json"


def usage_file(key: str) -> Path:
    """Where a finished job's time and memory are recorded."""
    return STORE / "usage" / f"{key}.json"


@functools.cache
def read_job(key: str) -> Job:
    """Read a job that was planned earlier."""
    return Job(**json.loads(job_file(key).read_text()))
