"""The jobs behind a run, each keyed by its settings, its inputs' keys and its code."""

import dataclasses
import json
from collections.abc import Sequence
from typing import Any

from patchsr.datasets.selection import Dataset
from patchsr.experiment.keys import code_key, digest
from patchsr.experiment.schema import Run
from patchsr.experiment.store import STORE, Job, job_file
from patchsr.storage import write_text

_STAGES = "patchsr.experiment.stages"


class Graph:
    """Collects jobs. Asking twice for the same thing gives the same job."""

    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self._fetched: dict[str, Job] = {}

    def add(
        self,
        module: str,
        label: str,
        output: str,
        inputs: dict[str, str],
        settings: dict[str, Any],
        *,
        code: Sequence[str] = (),
        unkeyed: dict[str, Any] | None = None,
        heavy: bool = False,
    ) -> Job:
        """Add a job; `output` holds `{key}`. `unkeyed` settings cannot change its result."""
        key = f"{label}-{digest([settings, inputs, code_key(module, *code)])}"
        job = Job(
            key, module, output.replace("{key}", key), inputs, settings | (unkeyed or {}), heavy
        )
        return self.jobs.setdefault(key, job)

    def _stage(
        self,
        stage: str,
        label: str,
        inputs: dict[str, Job],
        settings: dict[str, Any],
        **options: Any,
    ) -> Job:
        output = f"{STORE.as_posix()}/{stage}/{{key}}.{'json' if stage == 'score' else 'npz'}"
        paths = {role: job.output for role, job in inputs.items()}
        return self.add(f"{_STAGES}.{stage}", label, output, paths, settings, **options)

    def fetch(self, dataset: Dataset, colour: str) -> Job:
        """The grey images of a dataset. They are keyed by content, wherever the files lie."""
        asked = repr((dataset, colour))
        if asked not in self._fetched:
            settings = {"entries": dataset.entries(), "tiles": dataset.tiles, "colour": colour}
            place = {"source": dataset.source, "folder": dataset.folder and str(dataset.folder)}
            self._fetched[asked] = self._stage("fetch", "images", {}, settings, unkeyed=place)
        return self._fetched[asked]

    def train(self, run: Run) -> Job:
        """The model of a run."""
        method = run.method
        values = dataclasses.asdict(method)
        settings = {
            "method": method.name,
            "parameters": {k: v for k, v in values.items() if k not in method.inference_only},
            "degradation": dataclasses.asdict(run.degradation),
            "seed": run.seed if method.learns else 0,
        }
        inputs = {"images": self.fetch(run.train, run.colour)} if method.learns else {}
        code = [type(method).__module__]
        return self._stage("train", method.name, inputs, settings, code=code, heavy=method.heavy)

    def evaluate(self, run: Run) -> dict[str, Job]:
        """All jobs of a run, by what they make."""
        method, observed = run.method, run.test_degradation
        images, model = self.fetch(run.test, run.colour), self.train(run)
        settings = {
            "degradation": dataclasses.asdict(observed),
            "seed": run.seed if observed.is_random else 0,
        }
        low = self._stage("degrade", f"x{observed.scale}", {"images": images}, settings)
        late = {"parameters": {name: getattr(method, name) for name in method.inference_only}}
        estimates = self._stage(
            "infer", method.name, {"model": model, "low": low}, late, heavy=method.heavy
        )
        scores = self._stage(
            "score", method.name, {"images": images, "estimates": estimates}, {"border": run.border}
        )
        return {
            "images": images,
            "low": low,
            "model": model,
            "estimates": estimates,
            "scores": scores,
        }

    def write(self) -> None:
        """Put the jobs' files into the store."""
        for key, job in self.jobs.items():
            path, text = job_file(key), json.dumps(vars(job))
            if not path.exists() or path.read_text() != text:
                write_text(path, text)
