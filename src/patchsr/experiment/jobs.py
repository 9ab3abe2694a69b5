"""The jobs behind a run, each keyed by its settings, its inputs' keys and its code."""

import dataclasses
import functools
import re
from pathlib import Path
from typing import Any

from patchsr.datasets.selection import Entry
from patchsr.errors import InputError
from patchsr.experiment.configs import Configs
from patchsr.experiment.runs import Run
from patchsr.imaging.metrics import METRICS
from patchsr.parameters import active
from patchsr.store.files import STORE
from patchsr.store.keys import code_key, digest


class Jobs:
    """By its key, what each job's rule needs: `output`, `inputs`, `settings` and `heavy`."""

    def __init__(self, configs: Configs, scripts: Path) -> None:
        self.by_key: dict[str, dict[str, Any]] = {}
        self.scripts, self.dataset = scripts, functools.cache(configs.dataset)
        self.entries, self.content = functools.cache(self._entries), functools.cache(self._content)
        self._fetch = functools.cache(self._images)

    def of(self, run: Run, metrics: list[str]) -> dict[str, str]:
        """Add the jobs of a run, and return their outputs by role."""
        protocol, method, observed = run.protocol, run.method, run.observed
        files = {"images": self._fetch(run.test, protocol.test_every, protocol.colour)}
        where = f"{slug(run.test)}-x{observed.scale}"
        settings = {"degradation": active(observed), "seed": protocol.seed * observed.is_random}
        files["low"] = self._add("degrade", where, files, settings)

        code: tuple[str, ...] = (type(method).__module__,)
        model = {"method": method.name, "degradation": active(run.degradation)}
        if method.learns:
            self._refuse_overlap(run)
            files["training"] = self._fetch(protocol.train, protocol.train_every, protocol.colour)
            learnt = {k: v for k, v in active(method).items() if k not in method.inference_only}
            label = f"{method.name}-{slug(protocol.train)}-x{observed.scale}"
            settings = model | {"parameters": learnt, "seed": protocol.seed}
            inputs = {"images": files["training"]}
            files["model"] = self._add("train", label, inputs, settings, code, method.heavy)

        label, settings = f"{method.name}-{where}", model | {"parameters": active(method)}
        inputs = {role: files[role] for role in ("model", "low") if role in files}
        files["estimates"] = self._add("infer", label, inputs, settings, code, method.heavy)

        border = observed.scale if protocol.border == "scale" else protocol.border
        inputs = {role: files[role] for role in ("images", "estimates")}
        code = tuple(METRICS[name].function.__module__ for name in metrics)
        settings = {"border": border, "metrics": sorted(metrics)}
        return files | {"scores": self._add("score", label, inputs, settings, code)}

    def _add(
        self,
        rule: str,
        label: str,
        inputs: dict[str, str],
        settings: dict[str, Any],
        code: tuple[str, ...] = (),
        heavy: bool = False,
        **unkeyed: Any,
    ) -> str:
        key = digest([label, inputs, settings, code_key(self.scripts / f"{rule}.py", *code)])
        output = f"{STORE.as_posix()}/{rule}/{label}-{key}.{'json' if rule == 'score' else 'npz'}"
        job = {"output": output, "inputs": dict(inputs), "settings": settings | unkeyed}
        self.by_key[key] = job | {"heavy": heavy}
        return output

    def _entries(self, name: str, every: int) -> list[Entry]:
        dataset = self.dataset(name)
        return dataclasses.replace(dataset, every=dataset.every * every).entries()

    def _content(self, name: str) -> str:
        """What tells a paper's images from others under the same name."""
        dataset = self.dataset(name)
        return "" if dataset.folder else digest([sorted(self.entries(name, 1)), dataset.tiles])

    def _images(self, name: str, every: int, colour: str) -> str:
        """A dataset is keyed by its content, wherever the files lie."""
        dataset, entries = self.dataset(name), list(map(list, self.entries(name, every)))
        settings = {"entries": entries, "tiles": dataset.tiles, "colour": colour}
        return self._add("fetch", slug(name), {}, settings, source=dataset.source)

    def _refuse_overlap(self, run: Run) -> None:
        protocol = run.protocol
        trained = {entry.sha256 for entry in self.entries(protocol.train, protocol.train_every)}
        shared = [
            e.name for e in self.entries(run.test, protocol.test_every) if e.sha256 in trained
        ]
        if shared and run.test not in protocol.seen:
            raise InputError(
                f"{shared[0]} of test={run.test} is also in train={protocol.train}, which flatters "
                f"{run.label}; if that is meant, declare it with seen={run.test}"
            )


def slug(dataset: str) -> str:
    """A dataset's name, or a folder's last part, as it appears in the store."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", Path(dataset).name)[:40].strip("_-") or "folder"
