"""What the user asked for on the command line, checked before any job starts."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from patchsr.errors import InputError, suggestion, unknown
from patchsr.experiment import overrides
from patchsr.experiment.configs import Configs, Tree
from patchsr.experiment.schema import Run, Study
from patchsr.experiment.store import RESULTS
from patchsr.parameters import build

DEFAULT_NAME = "paper"
_CONFIG_KEYS = "set", "name", "preset"
_RESERVED = "store", "reference", "speed.csv"


@dataclass(frozen=True)
class Resolved:
    """A study with the user's overrides applied."""

    study: Study
    runs: list[Run]
    configs: list[Tree]
    """For each part, the config of its first point, and what is swept."""
    is_swept: bool
    """Whether the user's own overrides sweep."""


class Request:
    """The values of `--config`."""

    def __init__(self, configs: Configs, options: Mapping[str, Any]) -> None:
        for key in options:
            if key not in _CONFIG_KEYS:
                raise InputError(
                    f'unknown --config key {key!r}; use set="key=value ...", name or preset'
                )
        self.configs = configs
        self.text = str(options.get("set") or "").strip()
        self.choices = overrides.parse(self.text)
        overrides.points(self.choices)  # Refuses too large a sweep before anything is composed.
        self.preset = str(options["preset"]) if "preset" in options else None
        default = overrides.derived_name(self.text) if self.choices else DEFAULT_NAME
        self.name = str(options.get("name", default))
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}", self.name):
            raise InputError(
                f"name={self.name!r}: use up to 100 letters, digits, '.', '_' and '-', and start "
                "with a letter or digit"
            )
        if self.name.lower() in _RESERVED:
            raise InputError(f"name={self.name!r} is reserved; choose another")
        if self.choices and self.name.lower() == DEFAULT_NAME:
            raise InputError(f"name={self.name!r} is for runs without overrides; choose another")

    @property
    def folder(self) -> Path:
        """Where the results go."""
        return RESULTS / self.name

    def studies(self, target: str) -> dict[str, Study]:
        """The studies of a target, by their folder."""
        if target != "ablations":
            listed = self.configs.read("targets")[target]
            return {
                folder: build(Study, study, f"config/targets.yaml: {folder}.")
                for folder, study in listed.items()
            }
        presets = self.configs.options("ablation")
        if self.preset is not None:
            if self.preset not in presets:
                raise unknown("preset", self.preset, presets)
            presets = [self.preset]
        return {
            f"ablations/{name}": self.configs.checked(Study, f"ablation/{name}") for name in presets
        }

    def resolve(self, targets: Iterable[str]) -> dict[str, Resolved]:
        """Check and expand all studies. An override applies to those that use its key."""
        targets = list(targets)
        if self.preset is not None and "ablations" not in targets:
            raise InputError("preset is only for the target ablations")
        studies = {
            folder: study for target in targets for folder, study in self.studies(target).items()
        }
        known, used = set(), set()
        for part in (part for study in studies.values() for part in study.parts):
            known |= set(self.configs.keys(part.experiment))
            used |= self.configs.used_keys(
                part.experiment, overrides.parse(part.set) | self.choices
            )
        for key in self.choices:
            if key not in known:
                raise unknown("key", key, sorted(used))
            if key not in used:
                raise InputError(
                    f"{' and '.join(targets)} does not use {key}{suggestion(key, used)}"
                )
        return {folder: self._resolve(study) for folder, study in studies.items()}

    def _resolve(self, study: Study) -> Resolved:
        runs: list[Run] = []
        trees, is_swept = [], False
        for part in study.parts:
            own = overrides.parse(part.set)
            used = self.configs.used_keys(part.experiment, own | self.choices)
            given = {key: values for key, values in self.choices.items() if key in used}
            is_swept |= any(len(values) > 1 for values in given.values())
            choices = own | given
            sweep = {key: values for key, values in choices.items() if len(values) > 1}
            points = overrides.points(choices)
            for values in points:
                runs += self.configs.runs(
                    part.experiment, values, {key: values[key] for key in sweep}
                )
            methods = {name for _, name, _ in self.configs.rows(part.experiment, points[0])}
            idle = set(self.configs.options("method")) - methods
            tree = self.configs.resolve(part.experiment, points[0])
            trees.append(
                {k: v for k, v in tree.items() if k not in idle}
                | ({"sweep": sweep} if sweep else {})
            )
        # Parts that an override has made equal must not count twice.
        return Resolved(study, list({repr(run): run for run in runs}.values()), trees, is_swept)
