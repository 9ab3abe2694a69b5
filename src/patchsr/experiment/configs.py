"""Composing the Hydra configs, applying overrides, and checking the result against the schema."""

import copy
import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from hydra import compose, initialize_config_dir
from hydra.errors import HydraException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from patchsr.datasets.selection import Dataset
from patchsr.errors import InputError, first_line, unknown
from patchsr.experiment import overrides
from patchsr.experiment.schema import Experiment, Run
from patchsr.imaging.degradation import Degradation
from patchsr.methods import method_class
from patchsr.parameters import build

T = TypeVar("T")
Tree = dict[str, Any]

_EXPERIMENT_KEYS = {field.name for field in dataclasses.fields(Experiment)}
_TEST_KEYS = [
    f"test_degradation.{f.name}" for f in dataclasses.fields(Degradation) if f.name != "scale"
]
_GAUSSIAN_KEYS = {"size", "sigma", "order"}


class Configs:
    """The `config` folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._composed = functools.cache(self._compose)
        self.read = functools.cache(self._read)

    def options(self, group: str) -> list[str]:
        """The names of the files of one group."""
        return sorted(path.stem for path in (self.folder / group).glob("*.yaml"))

    def _read(self, name: str) -> Tree:
        try:
            tree = yaml.safe_load((self.folder / f"{name}.yaml").read_bytes())
        except yaml.YAMLError as error:
            raise InputError(f"config/{name}.yaml: {' '.join(str(error).split())}") from None
        if not isinstance(tree, dict):
            raise InputError(f"config/{name}.yaml: should hold keys and values")
        return tree

    def checked(self, schema: type[T], name: str) -> T:
        """Read one file that needs no composing, such as a dataset."""
        return build(schema, self.read(name), f"config/{name}.yaml: ")

    def _compose(self, experiment: str, degradation: str | None) -> Tree:
        choices = [
            f"experiment={experiment}",
            *(f"+method@{m}={m}" for m in self.options("method")),
        ]
        if degradation is not None:
            if degradation not in self.options("degradation"):
                raise unknown("degradation", degradation, self.options("degradation"))
            choices.append(f"degradation={degradation}")
        try:
            with initialize_config_dir(str(self.folder.resolve()), version_base="1.3"):
                tree: Any = OmegaConf.to_container(compose("config", choices))
        except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
            raise InputError(f"config: {' '.join(str(error).split())[:300]}") from None
        return tree

    def keys(self, experiment: str) -> list[str]:
        """Every key that an override of `experiment` can name."""
        keys = ["degradation", *_TEST_KEYS]
        for key, value in self._composed(experiment, None).items():
            keys += [f"{key}.{inner}" for inner in value] if isinstance(value, dict) else [key]
        return [key for key in keys if key != "variants"]

    def resolve(self, experiment: str, values: Tree) -> Tree:
        """The config of one point, as plain data."""
        group = values.get("degradation")
        tree = copy.deepcopy(
            self._composed(experiment, None if "degradation" not in values else str(group))
        )
        for key, value in values.items():
            outer, _, inner = key.rpartition(".")
            if key not in self.keys(experiment):
                raise unknown("key", key, self.keys(experiment))
            if key in ("methods", "test") and not isinstance(value, list):
                value = [value]
            if key != "degradation":
                (tree[outer] if outer else tree)[inner] = value
        if "${" in repr(tree):
            try:
                tree = OmegaConf.to_container(OmegaConf.create(tree), resolve=True)  # type: ignore[assignment]
            except OmegaConfBaseException as error:
                raise InputError(f"config: {first_line(error)}") from None
        return tree

    def dataset(self, name: str, every: int) -> Dataset:
        """A dataset of the config, or else the folder of that name."""
        if name in self.options("dataset"):
            dataset = self.checked(Dataset, f"dataset/{name}")
        elif name and Path(name).expanduser().is_dir():
            dataset = Dataset(source=str(Path(name).expanduser().resolve()))
        else:
            raise unknown("dataset or folder", name, self.options("dataset"))
        return dataclasses.replace(dataset, every=dataset.every * every)

    def _experiment(self, tree: Tree) -> Experiment:
        groups = {"degradation", "test_degradation", *self.options("method")}
        return build(Experiment, {key: value for key, value in tree.items() if key not in groups})

    def rows(self, experiment: str, values: Tree) -> Iterator[tuple[str, str, Tree]]:
        """The label, method and config of each of an experiment's `methods`."""
        tree = self.resolve(experiment, values)
        settings = self._experiment(tree)
        variants = {variant.name: variant for variant in settings.variants}
        for label in settings.methods:
            if label in variants:
                own = overrides.points(overrides.parse(variants[label].set))[0]
                yield label, variants[label].method, self.resolve(experiment, values | own)
            elif label in self.options("method"):
                yield label, label, tree
            else:
                raise unknown("method", label, [*self.options("method"), *variants])

    def runs(self, experiment: str, values: Tree, swept: Tree) -> Iterator[Run]:
        """Check one point, and list what it trains and tests."""
        for label, name, tree in self.rows(experiment, values):
            settings = self._experiment(tree)
            method = build(method_class(name), tree[name], f"{name}.")
            degradation = build(Degradation, tree["degradation"], "degradation.")
            observed = build(
                Degradation, tree["degradation"] | tree["test_degradation"], "test_degradation."
            )
            if (observed.scale, observed.offset) != (degradation.scale, degradation.offset):
                raise InputError(
                    f"test_degradation.kernel={observed.kernel}: has another pixel grid than "
                    f"{degradation.kernel}"
                )
            try:
                method.check(degradation)
            except InputError as error:
                raise InputError(f"{name}.{error}") from None
            for test in settings.test:
                yield Run(
                    label=label,
                    method=method,
                    seed=settings.seed,
                    degradation=degradation,
                    test_degradation=observed,
                    train=self.dataset(settings.train, settings.train_every),
                    test=self.dataset(test, settings.test_every),
                    train_name=settings.train,
                    test_name=test,
                    colour=settings.colour,
                    border=degradation.scale if settings.border == "scale" else settings.border,
                    swept=swept,
                )

    def used_keys(self, experiment: str, choices: overrides.Choices) -> set[str]:
        """The keys that make a difference to some point of a sweep."""
        keys, used = self.keys(experiment), set()
        deciding = {"methods", "degradation", "degradation.kernel"}
        for values in overrides.points({k: v for k, v in choices.items() if k in deciding}):
            for _, name, tree in self.rows(experiment, values):
                used |= {
                    key for key in keys if key in _EXPERIMENT_KEYS or key.startswith(f"{name}.")
                }
                idle = set() if tree["degradation"].get("kernel") == "gaussian" else _GAUSSIAN_KEYS
                used |= {
                    key
                    for key in keys
                    if key.partition(".")[0].endswith("degradation")
                    and key.partition(".")[2] not in idle
                }
        return used
