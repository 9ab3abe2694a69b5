"""The jobs behind a run, each keyed by its settings, its inputs' keys and its code."""

import dataclasses
import functools
import re
from glob import escape
from pathlib import Path
from typing import Any

from patchsr.datasets.selection import Entry
from patchsr.datasets.sources import file_hash
from patchsr.errors import InputError
from patchsr.experiment.configs import Configs
from patchsr.experiment.runs import Run
from patchsr.imaging.metrics import metric_named
from patchsr.methods._base import Method
from patchsr.methods._model import Model
from patchsr.outside.matching import find_outputs
from patchsr.outside.rows import Outside
from patchsr.parameters import active
from patchsr.store.files import STORE
from patchsr.store.keys import code_key, digest


class Jobs:
    """By its key, what each job's rule needs: `output`, `inputs`, `settings` and `heavy`."""

    def __init__(self, configs: Configs, scripts: Path) -> None:
        self.by_key: dict[str, dict[str, Any]] = {}
        self.scripts, self.dataset = scripts, functools.cache(configs.dataset)
        self.entries, self.content = functools.cache(self._entries), functools.cache(self._content)
        self._scales: dict[Path, int] = {}
        self._fetch = functools.cache(self._images)

    def of(self, run: Run, metrics: list[str]) -> dict[str, str]:
        """Add the jobs of a run, and return their outputs by role."""
        protocol, method, observed = run.protocol, run.method, run.observed
        files = {"images": self._fetch(run.test, protocol.test_every, protocol.colour)}
        where = f"{slug(run.test)}-x{observed.scale}"
        settings = {"degradation": active(observed), "seed": protocol.seed * observed.is_random}
        files["low"] = self._add("degrade", where, files, settings)

        if isinstance(method, Outside):
            label = f"{method.name}_{slug(run.label).replace('-', '_')}-{where}"
            files["estimates"] = self._outside(method, run, label, files)
        else:
            label = f"{method.name}-{where}"
            files |= self._infer(method, run, label, files["low"])

        border = observed.scale if protocol.border == "scale" else protocol.border
        inputs = {role: files[role] for role in ("images", "estimates")}
        metrics = [name for name in metrics if name != "time"]
        code = tuple(metric_named(name).function.__module__ for name in metrics)
        settings = {"border": border, "metrics": sorted(metrics)}
        return files | {"scores": self._add("score", label, inputs, settings, code)}

    def _infer(self, method: Method, run: Run, label: str, low: str) -> dict[str, str]:
        """The `estimates`, and what training takes and makes."""
        protocol, files, inputs = run.protocol, {}, {"low": low}
        if method.learns:
            self._refuse_overlap(run)
            files["training"] = self._fetch(protocol.train, protocol.train_every, protocol.colour)
            files |= self._train(method, run, files["training"])
            inputs["model"] = files["model"]
        settings = _definition(method, run) | {"round": protocol.round_result}
        files["estimates"] = self._add(
            "infer", label, inputs, settings, _code(method), method.heavy
        )
        return files

    def _train(self, method: Method, run: Run, images: str) -> dict[str, str]:
        """The `model`, and the `base` model that it starts from, if any."""
        base = method.base(run.degradation)
        files = {"base": self._train(base, run, images)["model"]} if base else {}
        settings = _definition(method, run, method.inference_only) | {"seed": run.protocol.seed}
        label = f"{method.name}-{slug(run.protocol.train)}-x{run.degradation.scale}"
        inputs = {"images": images, **files}
        files["model"] = self._add("train", label, inputs, settings, _code(method), method.heavy)
        return files

    def _outside(self, row: Outside, run: Run, label: str, files: dict[str, str]) -> str:
        """It is keyed by its content, wherever its files lie."""
        path, outputs = Path(row.path), {}
        if row.name == "folder":
            names = (entry.name for entry in self.entries(run.test, run.protocol.test_every))
            outputs = find_outputs(path, run.test, run.observed.scale, names)
            for file in outputs.values():
                if self._scales.setdefault(path / file, run.observed.scale) != run.observed.scale:
                    raise InputError(
                        f"{path / file}: would serve two scales; put each in x2/, x3/ or x4/"
                    )
        # A large network keeps its weights in a second file.
        own = [path / file for file in outputs.values()] or path.parent.glob(
            f"{escape(path.name)}*"
        )
        settings = {
            "degradation": active(run.observed),
            "colour": run.protocol.colour,
            "round": run.protocol.round_result,
            "outputs": outputs,
            "content": [file_hash(file) for file in sorted(own) if file.is_file()],
        }
        code = _code(Model.load(path).method) if row.name == "model" else ()
        heavy = row.name == "onnx"
        return self._add("outside", label, files, settings, code, heavy, row=vars(row))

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
        if dataset.folder:
            return ""
        return digest([sorted(self.entries(name, 1)), dataset.cutting or None])

    def _images(self, name: str, every: int, colour: str) -> str:
        """A dataset is keyed by its content, wherever the files lie."""
        dataset, entries = self.dataset(name), list(map(list, self.entries(name, every)))
        settings = {"entries": entries, "colour": colour, **dataset.cutting}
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


def _definition(method: Method, run: Run, without: tuple[str, ...] = ()) -> dict[str, Any]:
    values = {key: value for key, value in active(method).items() if key not in without}
    return {"method": method.name, "parameters": values, "degradation": active(run.degradation)}


def _code(method: Method) -> tuple[str, ...]:
    return (type(method).__module__,)


def slug(dataset: str) -> str:
    """A dataset's name, or a folder's last part, as it appears in the store."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", Path(dataset).name)[:40].strip("_-") or "folder"
