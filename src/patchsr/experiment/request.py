"""What the user asked for: under which name, and with which overrides."""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from patchsr.datasets.sources import file_hash
from patchsr.errors import InputError, suggestion, unknown
from patchsr.experiment import overrides
from patchsr.experiment.configs import Configs
from patchsr.experiment.jobs import Jobs
from patchsr.experiment.overrides import Choices, flatten
from patchsr.experiment.plan import Plan
from patchsr.experiment.runs import Experiment
from patchsr.store.files import NAME, RESULTS, page_of, records
from patchsr.store.keys import digest
from patchsr.text import as_text

DEFAULT_NAME = "paper"
PACKAGE = Path(__file__).parents[1]


class Request:
    """`layers` are the config files and then `--config`; a later one wins."""

    def __init__(self, root: Path, layers: Sequence[Mapping[str, Any]] = ()) -> None:
        self.configs = Configs(root / "config")
        self.jobs = Jobs(self.configs, root / "workflow/scripts")
        self.plan, self.earlier = functools.cache(self._plan), functools.cache(self._earlier)
        self.check, self._root = functools.cache(self._check), root
        self._targets: dict[str, list[str]] = {}
        self._folders: list[tuple[str, str]] = []
        self.given: Choices = {}
        options: dict[str, Any] = {}
        for layer in layers:
            options |= layer
            self.given |= overrides.read(
                {k: layer[k] for k in layer if k not in ("name", "preset")}
            )
        self.configs.check_keys(self.given)
        overrides.points(self.given)  # Refuses too large a sweep before anything is composed.
        self.preset, self._is_named = options.get("preset"), "name" in options
        text = options.get("set")
        if not (isinstance(text, str) and overrides.read(text) == self.given):
            text = overrides.describe(self.given)
        self.name = options.get(
            "name", overrides.derived_name(text) if self.given else DEFAULT_NAME
        )
        if not isinstance(self.name, str):
            raise InputError(f"name={self.name!r}: should be text; put it in quotes")
        if not re.fullmatch(NAME, self.name):
            raise InputError(
                f"name={self.name!r}: use up to 100 letters, digits, '.', '_' and '-', start "
                "with a letter or digit, and avoid the reserved store, reference and speed.csv"
            )

    def add_target(self, target: str) -> list[str]:
        """Ask for a target, and return its experiments. `preset` chooses among the ablations."""
        names = self.configs.experiments(target)
        if self.preset is not None and target == "ablations":
            if f"ablations/{self.preset}" not in names:
                raise unknown("preset", str(self.preset), (Path(name).name for name in names))
            names = [f"ablations/{self.preset}"]
        self._targets[target] = names
        return names

    def add_path(self, path: Path) -> None:
        """Ask for a file of an experiment, or for a page with all that it shows."""
        if len(path.parts) < 3 or path.parts[0] != RESULTS.name:
            return
        name, folder = path.parts[1], "/".join(path.parts[2:-1])
        if folder in ("", "demo"):
            made = [e for e in self.earlier(name) if page_of(e) == page_of(f"{folder}/")]
            made = [e for e in made if e in self.configs.options("experiment")]
            self._folders += [(name, e) for e in made or self.configs.experiments(folder or "all")]
        elif folder in self.configs.options("experiment"):
            self._folders.append((name, folder))

    def wanted(self, name: str) -> list[str]:
        """The experiments that were asked for under a name."""
        of_targets = [e for names in self._targets.values() for e in names if name == self.name]
        return list(dict.fromkeys([*of_targets, *(e for n, e in self._folders if n == name)]))

    def checked_plan(self, name: str, experiment: str) -> Plan:
        """The plan of one folder, once the request as a whole has been checked."""
        if experiment not in self.wanted(name):  # Another workflow's rule asks for it.
            self._folders.append((name, experiment))
        self.check()
        return self.plan(name, experiment)

    def _check(self) -> None:
        if self.preset is not None and "ablations" not in self._targets:
            raise InputError("preset is only for the target ablations")
        if self.given and not self._is_named and self._folders and not self._targets:
            self.name = self._folders[0][0]
        if self.given and self.name.lower() == DEFAULT_NAME:
            raise InputError(f"name={self.name!r} is for runs without overrides; choose another")
        if not self.wanted(self.name) and (self.given or self._is_named):
            raise InputError(f"no target lies in {RESULTS / self.name}, where the config applies")
        used = set().union(*(self.plan(self.name, e).used for e in self.wanted(self.name)))
        for key in self.given.keys() - used:
            who = " and ".join(self._targets or self.wanted(self.name))
            raise InputError(f"{who} does not use {key}{suggestion(key, sorted(used))}")

    def describe(self) -> str:
        """The resolved config of each experiment that was asked for, as YAML."""
        names = self.wanted(self.name) or self.add_target("all")
        configs = {name: self.checked_plan(self.name, name).record["config"] for name in names}
        return yaml.safe_dump(configs, sort_keys=False)

    def notices(self, experiment: str) -> Iterator[str]:
        """What acts on an experiment, or fails to, although this command does not say so."""
        plan, read = self.plan(self.name, experiment), self.configs.read
        if plan.record["overrides"] and not self.given:
            yield f"{experiment}: {self.name} was made with {plan.record['overrides']}"
        methods = {name: read(f"method/{name}") for name in self.configs.options("method")}
        for key, value in (flatten(methods) | flatten(read("config"))).items():
            for member in plan.members:
                if key in member.used - self.given.keys() and member.written.get(key) != value:
                    yield f"{member.name} sets its own {key}, not the shared {as_text(value)}"

    def on_page(self, name: str, page: str) -> list[str]:
        """The experiments that were asked for and that a page shows."""
        if not any(page_of(experiment) == page for experiment in self.wanted(name)):
            self.add_path(RESULTS / name / page / "index.html")
        self.check()
        return [e for e in self.wanted(name) if page_of(e) == page]

    def page_key(self, name: str, page: str) -> str:
        """Changes with the page's experiments, and with all that could outdate an earlier one."""
        keys = {e: record["key"] for e, record in self.earlier(name).items() if page_of(e) == page}
        keys |= {e: self.plan(name, e).key for e in self.on_page(name, page)}
        files = [*self._root.glob("results/reference/*/psnr.csv"), *PACKAGE.glob("report/page.*")]
        if len(keys) > 1:
            files += [*self.configs.folder.rglob("*.yaml"), *PACKAGE.rglob("*.py")]
        return digest([keys, [file_hash(path) for path in sorted(files)]])

    def _earlier(self, name: str) -> dict[str, dict[str, Any]]:
        found = records(RESULTS / name).items()
        return {Path(path).relative_to(RESULTS / name).as_posix(): record for path, record in found}

    def _plan(self, name: str, experiment: str) -> Plan:
        given = self.given if name == self.name else {}
        if not given and name != DEFAULT_NAME and (earlier := self.earlier(name)):
            given = earlier.get(experiment, [*earlier.values()][-1])["choices"]
            self.configs.check_keys(given, f"the overrides that {name} was made with: ")
        listed = self.configs.collection(experiment)
        names = listed.join if listed else [experiment]
        if not names or any(map(self.configs.collection, names)):
            raise InputError(f"{experiment}: a list of experiments has no tables of its own")
        members = [Experiment(self.configs, member, given) for member in names]
        for member in members:
            self._refuse_idle_keys(member, given)
        title = listed.title if listed and "title" not in given else members[0].shown.title
        return Plan(members, title or experiment, given, self.jobs)

    def _refuse_idle_keys(self, experiment: Experiment, given: Choices) -> None:
        """What an experiment's own file sets must be used, with the overrides or without."""
        own = flatten(self.configs.read(f"experiment/{experiment.name}"))
        idle = {key.removeprefix("sweep.") for key in own} - {"defaults"} - experiment.used
        if idle and given:
            idle -= Experiment(self.configs, experiment.name, {}).used
        for key in idle:
            raise InputError(f"config/experiment/{experiment.name}.yaml: no row uses {key}")
