"""From the command line to the jobs that Snakemake runs."""

import dataclasses
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from patchsr.datasets.sources import file_hash
from patchsr.errors import InputError
from patchsr.experiment.configs import Configs
from patchsr.experiment.folders import stamped_files
from patchsr.experiment.graph import Graph
from patchsr.experiment.keys import PACKAGE
from patchsr.experiment.request import Request, Resolved
from patchsr.experiment.store import RESULTS, STAMP, Job

REFERENCE = RESULTS / "reference"
TARGETS = {
    "all": ["table1", "faces"],
    **{target: [target] for target in ("demo", "table1", "faces", "beyond", "ablations")},
    "reference": ["table1", "faces", "beyond", "ablations"],
    "models": ["models"],
}
"""What each name on the command line stands for."""

_ALWAYS_WRITTEN = {
    "page": ["index.html"],
    "build": ["psnr.csv", "table.md", "table.tex", "summary.json"],
}
_FOR_REFERENCE = {
    "table1": ["psnr.csv", "table.md"],
    "faces": ["psnr.csv", "table.md", "fig1.png", "error_curve_coarse.csv"],
    "beyond": ["psnr.csv", "table.md", "timing.csv", "psnr_time.png"],
    "sweep": ["table.md"],
}
"""None of these shows an image of a dataset."""


class Plan:
    """Every job that the named targets need. Making one checks everything and runs nothing."""

    def __init__(self, root: Path, options: Mapping[str, Any], names: Iterable[str]) -> None:
        self._root, self.graph = root, Graph()
        self.request = Request(Configs(root / "config"), options)
        self.folders: dict[str, Job] = {}
        """The jobs that fill readable folders, by the name of their rule."""
        names = list(names) or ["all"]
        show_only = "show_config" in names
        names = [self._target_of(name) for name in names if name != "show_config"] or ["all"]
        wanted = dict.fromkeys(target for name in names for target in TARGETS.get(name, ()))
        if {"reference", "models"} & set(names) and options:
            raise InputError("reference and models are made from the defaults, without --config")
        self.studies = self.request.resolve(wanted) if wanted else {}
        if show_only:
            return

        studies = dict(self.studies)
        if models := studies.pop("models", None):
            files = {
                f"x{run.degradation.scale}.npz": self.graph.train(run).output for run in models.runs
            }
            self._publish(root / "src/patchsr/models", files, files)
        reports = {folder: self._report(folder, resolved) for folder, resolved in studies.items()}
        demo = {folder: job for folder, job in reports.items() if folder.startswith("demo/")}
        real = {folder: job for folder, job in reports.items() if folder not in demo}
        if demo:
            self._page(self.request.folder / "demo", demo.values(), combined=True)
        if real:
            page = self._page(self.request.folder, real.values(), combined=False)
            if "reference" in names:
                files = {
                    f"{folder}/{name}": (self.request.folder / folder / name).as_posix()
                    for folder in real
                    for name in _FOR_REFERENCE[studies[folder].study.report]
                } | {
                    name: (self.request.folder / name).as_posix()
                    for name in ("claims.md", "claims.csv")
                }
                self._publish(REFERENCE, files, {"page": page.output})

    def _target_of(self, name: str) -> str:
        """A file under results/<name>/ stands for the target that writes it."""
        if name in TARGETS or not Path(name).is_relative_to(self.request.folder):
            return name
        first = (*Path(name).relative_to(self.request.folder).parts, "")[0]
        return first if first in TARGETS else "all"

    def _folder_job(
        self, module: str, folder: Path, inputs: dict[str, str], settings: dict[str, Any]
    ) -> Job:
        output = f"{folder.as_posix()}/{STAMP}{{key}}"
        settings = settings | {"folder": folder.as_posix()}
        job = self.graph.add(
            module,
            module.rpartition(".")[2],
            output,
            inputs,
            settings,
            unkeyed={"root": str(self._root)},
        )
        self.folders[re.sub(r"\W", "_", f"report_{'_'.join(folder.parts[-2:])}")] = job
        return job

    def _report(self, folder: str, resolved: Resolved) -> Job:
        runs, inputs = [], dict[str, str]()
        for run in resolved.runs:
            jobs = self.graph.evaluate(run)
            if run.method.learns:
                jobs["training"] = self.graph.fetch(run.train, run.colour)
            inputs |= {job.key: job.output for job in jobs.values()}
            runs.append(
                {
                    "label": run.label,
                    "seed": run.seed,
                    "dataset": run.test_name,
                    "train": run.train_name,
                    "terms": run.test.terms,
                    "whole": run.test.every == 1,
                    "degradation": dataclasses.asdict(run.test_degradation),
                    "colour": run.colour,
                    "border": run.border,
                    "swept": run.swept,
                    "files": {role: job.output for role, job in jobs.items()},
                }
            )
        settings = {
            "title": resolved.study.title,
            "report": "sweep" if resolved.is_swept else resolved.study.report,
            "stand_in": folder.startswith("demo/"),
            "overrides": self.request.text,
            "config": resolved.configs,
            "runs": runs,
        }
        return self._folder_job(
            "patchsr.report.build", self.request.folder / folder, inputs, settings
        )

    def _page(self, folder: Path, reports: Iterable[Job], combined: bool) -> Job:
        # The page also shows what earlier commands left under this name.
        earlier = [] if combined else sorted(folder.glob(f"*/**/{STAMP}build-*"))
        stamps = {
            path.parent.as_posix(): path.as_posix()
            for path in earlier
            if folder / "demo" not in path.parents and path.with_name("summary.json").exists()
        }
        stamps |= {job.settings["folder"]: job.output for job in reports}
        extras = [
            PACKAGE / "report/page.html",
            *sorted((self._root / REFERENCE).glob("*/psnr.csv")),
        ]
        settings = {
            "name": self.request.name,
            "combined": combined,
            "extras": [file_hash(path) for path in extras],
        }
        return self._folder_job("patchsr.report.page", folder, stamps, settings)

    def _publish(self, folder: Path, files: dict[str, str], inputs: dict[str, str]) -> None:
        self._folder_job("patchsr.experiment.stages.publish", folder, inputs, {"files": files})

    def describe(self) -> str:
        """The resolved config of each study, as YAML."""
        return yaml.safe_dump(
            {folder: resolved.configs for folder, resolved in self.studies.items()}, sort_keys=False
        )

    def files(self) -> list[str]:
        """What the targets ask for: so a result that was deleted is made again."""
        return [
            path
            for job in self.folders.values()
            for path in (job.output, *self.main_files(job), *self.other_files(job))
        ]

    def main_files(self, job: Job) -> list[str]:
        """The files that a folder's job is sure to write."""
        return [
            f"{job.settings['folder']}/{name}"
            for name in _ALWAYS_WRITTEN.get(job.module.rpartition(".")[2], ())
        ]

    def other_files(self, job: Job) -> list[str]:
        """The further files that it wrote when it last ran."""
        main = self.main_files(job)
        return [
            path.as_posix()
            for path in stamped_files(Path(job.output))
            if path.as_posix() not in main
        ]
