"""Where an experiment's numbers came from."""

import csv
import datetime
import shutil
import subprocess
from pathlib import Path
from typing import Any

import yaml

from patchsr import __version__
from patchsr.report.results import Results
from patchsr.store.files import STORE


def provenance(results: Results, root: Path) -> dict[str, Any]:
    """The commit, versions, config, seeds, data hashes and run times behind the results."""
    record, times = results.record, []
    for file in dict.fromkeys(Path(f) for run in results.runs for f in run.files.values()):
        benchmark = STORE / "benchmarks" / file.parent.name / f"{file.stem}.tsv"
        lines = benchmark.read_text().splitlines() if benchmark.exists() else []
        for line in csv.DictReader(lines, delimiter="\t"):
            # Snakemake samples memory every half second, and so misses that of a short job.
            peak = line["max_rss"] if float(line["s"]) > 1 else ""
            times.append([f"{file.parent.name} {file.stem}", line["s"], peak])
    # The versions are part of every key, so they are those that computed the numbers.
    versions = {"patchsr": __version__, **record["versions"]}
    return {
        "facts": {
            "Reported": datetime.datetime.now(datetime.UTC).strftime("%Y-%m-%d %H:%M UTC"),
            "Commit": _commit(root),
            "Overrides": record["overrides"] or "none",
            "Seeds": ", ".join(map(str, sorted({run.settings["seed"] for run in results.runs}))),
            "Versions": ", ".join(f"{name} {number}" for name, number in versions.items()),
        },
        "config": yaml.safe_dump_all(
            record["config"], sort_keys=False, default_flow_style=None, allow_unicode=True
        ),
        "hashes": "\n".join(f"{sha256}  {file}" for file, sha256 in record["hashes"]),
        "times": {
            "head": [[("Job", 1), ("Seconds", 1), ("Peak MB", 1)]],
            "body": times,
            "bold": [],
        },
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
