"""The `config` folder: its targets, and Hydra's composition of one experiment."""

import fnmatch
import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from patchsr.datasets.selection import Dataset
from patchsr.errors import InputError, unknown
from patchsr.experiment.overrides import flatten
from patchsr.experiment.schema import Collection, Presentation, Protocol
from patchsr.imaging.degradation import Degradation
from patchsr.methods import method_class, method_names
from patchsr.parameters import build, defaults

Tree = dict[str, Any]


def _by_scale(*values: Any, _root_: DictConfig) -> Any:
    """`${by_scale:6,9,12}` is 6 at x2, 9 at x3 and 12 at x4."""
    return dict(enumerate(values, 2)).get(_root_.degradation.scale)


OmegaConf.register_new_resolver("by_scale", _by_scale, replace=True)


def option_names(folder: Path) -> list[str]:
    """The names of the YAML files in and below a folder."""
    return sorted(path.relative_to(folder).as_posix()[:-5] for path in folder.rglob("[!.]*.yaml"))


@contextmanager
def in_one_line(place: str) -> Iterator[None]:
    """Turn the errors of YAML, OmegaConf and Hydra into ours."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError, UnicodeError) as error:
        cause = str(error).partition("Config search path")[0] or str(error.__cause__)
        raise InputError(f"{place}: {' '.join(cause.split())[:300]}") from None


class Configs:
    """Reads the `config` folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.read = folder.resolve(), functools.cache(self._read)
        self.options = functools.cache(lambda group: option_names(folder / group))
        groups: dict[str, type] = {"degradation": Degradation}
        for name in method_names():
            with suppress(InputError):  # A broken package stops only the runs that use it.
                groups[name] = method_class(name)
        self.defaults: Tree = defaults(Protocol) | defaults(Presentation)
        self.defaults |= {name: defaults(cls) for name, cls in groups.items()}
        observed = (f"test_degradation.{key}" for key in defaults(Degradation) if key != "scale")
        self.keys = ["degradation", *flatten(self.defaults), *observed]
        for name in set(self.options("method")) - set(method_names()):
            raise unknown("method in config/method", name, method_names())
        for stray in [*folder.rglob("[!.]*.yml"), *folder.glob("ablation/*.yaml")]:
            raise InputError(f"{stray}: is not read; see docs/configuration.md for where it goes")

    def _read(self, name: str) -> Tree:
        with in_one_line(f"config/{name}.yaml"):
            tree: Any = OmegaConf.to_container(OmegaConf.load(self.folder / f"{name}.yaml"))
        if not isinstance(tree, dict):
            raise InputError(f"config/{name}.yaml: should hold keys and values")
        return tree

    def collection(self, name: str) -> Collection | None:
        """The content of a file of config/experiment, if it lists others."""
        if name not in self.options("experiment"):
            raise unknown("experiment", name, self.options("experiment"))
        tree = self.read(f"experiment/{name}")
        is_list = tree.keys() & {"experiments", "join"}
        return build(Collection, tree, f"config/experiment/{name}.yaml: ") if is_list else None

    def experiments(self, target: str, outer: tuple[str, ...] = ()) -> list[str]:
        """The experiments that a target runs; each fills one folder of results."""
        if target in outer:
            raise InputError(f"config/experiment/{target}.yaml: lists itself")
        if (listed := self.collection(target)) is None:
            return [target]
        names = [target] if listed.join else []
        for pattern in listed.experiments:
            for name in fnmatch.filter(self.options("experiment"), pattern) or [pattern]:
                names += self.experiments(name, (*outer, target))
        return list(dict.fromkeys(names))

    def compose(self, experiment: str, degradation: Any = None) -> DictConfig:
        """An experiment's config, with another preset of `degradation` if one is given."""
        choices = [f"experiment@_global_='{experiment}'"]
        if degradation is not None:
            if degradation not in self.options("degradation"):
                raise unknown("degradation", str(degradation), self.options("degradation"))
            choices.append(f"degradation='{degradation}'")
        files = [{f"method@{name}": name} for name in self.options("method")]
        with (
            in_one_line(f"config/experiment/{experiment}.yaml"),
            initialize_config_dir(str(self.folder), version_base="1.3"),
        ):
            ConfigStore.instance().store("dataclass_defaults", self.defaults)
            ConfigStore.instance().store("method_files", {"defaults": files})
            config = compose("config", choices)
        OmegaConf.set_struct(config, False)  # `check_keys` is as strict, and suggests a key.
        return config

    def check_keys(self, keys: Any, place: str = "") -> None:
        """Refuse a key that no schema has."""
        for key in keys:
            if key not in self.keys and not key.startswith("labels."):
                raise InputError(f"{place}{unknown('key', key, self.keys)}")

    def dataset(self, name: str) -> Dataset:
        """A dataset of the config, or else the folder of that name."""
        if name in self.options("dataset"):
            return build(Dataset, self.read(f"dataset/{name}"), f"config/dataset/{name}.yaml: ")
        if name and Path(name).expanduser().is_dir():
            return Dataset(source=os.path.join(".", Path(name).expanduser()))
        raise unknown("dataset or folder", name, self.options("dataset"))
