"""An experiment with its overrides, expanded into runs: one method on one test set."""

import copy
import dataclasses
from collections.abc import Iterator
from pathlib import Path

from omegaconf import DictConfig, OmegaConf

from patchsr.errors import InputError, unknown
from patchsr.experiment import overrides
from patchsr.experiment.configs import Configs, Tree, in_one_line
from patchsr.experiment.overrides import Choices, flatten
from patchsr.experiment.schema import Presentation, Protocol, Variant
from patchsr.imaging.degradation import Degradation
from patchsr.methods import method_class, method_names
from patchsr.methods._base import Method
from patchsr.outside.rows import Outside
from patchsr.parameters import active, build, defaults

_PROTOCOL, _PRESENTATION = list(defaults(Protocol)), list(defaults(Presentation))
_OF_EVERY_RUN = ["seed", "colour", "border", "round_result", "test_every"]
_PRESETS = {"degradation", "dataset"}


@dataclasses.dataclass(frozen=True)
class Run:
    """Some rows of psnr.csv. `settings` holds every resolved value that bears on them."""

    label: str
    title: str
    test: str
    method: Method | Outside
    degradation: Degradation
    observed: Degradation
    protocol: Protocol
    settings: Tree


class Experiment:
    """One file of config/experiment. Making it checks every point of its sweep."""

    def __init__(self, configs: Configs, name: str, given: Choices) -> None:
        self.configs, self.name = configs, name
        self._composed: dict[tuple[str | None, str], DictConfig] = {}
        self.written = flatten(OmegaConf.to_container(self._at({})))  # type: ignore[arg-type]
        """What the files say, before any override."""
        preset = self.written.get("degradation", configs.read("config").get("degradation"))
        if isinstance(preset, str):
            fix = f"`- override /degradation: {preset}` in an experiment's defaults list"
            raise InputError(f"config of {name}: choose a degradation with {fix}")
        configs.check_keys((k.removeprefix("sweep.") for k in self.written), f"config of {name}: ")
        choices = (
            overrides.read({k: v for k, v in self.written.items() if k[:6] == "sweep."}) | given
        )
        self.sweep = {key: values for key, values in choices.items() if len(values) > 1}
        for key in filter(_is_presentation, self.sweep):
            raise InputError(f"{key} cannot be swept; put a value with commas in 'quotes'")
        points = overrides.points(choices)
        self.used = {*_PRESENTATION}
        """The keys that some run would take."""
        with in_one_line(f"config of {name}"):
            self.shown = build(Presentation, _resolved(self._at(points[0]), _PRESENTATION))
            runs = [run for point in points for run in self._runs(point)]
            first = _resolved(self._at(points[0]), [*_PROTOCOL, *_PRESENTATION, "degradation"])
        # A row that a swept key does not reach counts once.
        self.runs = list({repr((run.label, run.test, run.settings)): run for run in runs}.values())
        methods = {
            run.method.name: active(run.method)
            for run in reversed(runs)
            if isinstance(run.method, Method)
        }
        self.config = first | dict(reversed(methods.items())) | {"sweep": self.sweep}
        """The first point, for people to read."""

    def _at(self, values: Tree, row: str = "") -> DictConfig:
        """The config with `values` set. Composing is slow, so a row's is updated in place."""
        preset = str(values["degradation"]) if "degradation" in values else None
        if (preset, row) not in self._composed:
            shared = copy.deepcopy(self._composed.get((preset, "")))
            self._composed[preset, row] = shared or self.configs.compose(self.name, preset)
        config = self._composed[preset, row]
        for key, value in values.items():
            if key.startswith("labels."):  # A row's name may hold a dot.
                config.labels = {**(config.labels or {}), key.removeprefix("labels."): value}
            elif key != "degradation":
                OmegaConf.update(config, key, value, merge=False)
        return config

    def _runs(self, point: Tree) -> Iterator[Run]:
        variants, config = {row.name: row for row in self.shown.variants}, self._at(point)
        shared, labels = _conditions(config), dict[str, str]()
        for label in shared[0].methods:
            row = variants.get(label) or Variant(name=label, method=label)
            data = {key: value for key in ("train", "test") if (value := getattr(row, key))}
            fixed, *others = overrides.points(overrides.read(row.set))
            self.configs.check_keys(fixed, f"the row {label}: ")
            own = self._at(data | point | fixed, label) if data or fixed else config
            protocol, degradation, observed = shared if own is config else _conditions(own)
            method = _method(row.method, own, degradation)
            title = row.title or (method.title if label == row.method else label)
            if isinstance(method, Outside) and label == row.method:
                # Claims and published values go by label, so an outside row cannot take a method's.
                label = title = (
                    Path(label).name + "/" * (method.name == "folder")
                    if title in method_names()
                    else title
                )
            if labels.setdefault(label, row.name) != row.name:
                raise InputError(f"methods: {labels[label]} and {row.name} would share a label")

            settings = {
                k: v for k, v in (point | fixed).items() if k in self.sweep.keys() & _PRESETS
            }
            groups = {row.method: method, "degradation": degradation, "test_degradation": observed}
            settings |= flatten({name: active(group) for name, group in groups.items()})
            training = ["train", "train_every"] if method.learns else []
            settings |= {key: getattr(protocol, key) for key in [*_OF_EVERY_RUN, *training]}
            taken = {*_PROTOCOL, "degradation", *settings}
            if "${dataset}" not in repr([v for k, v in self.written.items() if k not in point]):
                taken.discard("dataset")
            if others or not fixed.keys() <= taken - {"methods"}:
                raise InputError(f"the row {label}: can set only single values that it uses")
            self.used |= (taken - fixed.keys()) | {f"labels.{n}" for n in (label, *protocol.test)}
            for test in protocol.test:
                yield Run(label, title, test, method, degradation, observed, protocol, settings)


def _method(name: str, config: DictConfig, degradation: Degradation) -> Method | Outside:
    if outside := Outside.named(name, degradation.scale):
        outside.check(degradation)
        return outside
    if name not in method_names():
        variants = (variant.get("name") for variant in config.variants)
        hint = f"; for the folder, write {name}/" if Path(name).is_dir() else ""
        raise InputError(
            f"{unknown('method', name, [*method_names(), *variants, 'shipped'])}{hint}"
        )
    method = build(method_class(name), _resolved(config, [name])[name], f"{name}.")
    try:
        method.check(degradation)
    except InputError as error:
        raise InputError(f"{name}.{error}") from None
    return method


def _conditions(config: DictConfig) -> tuple[Protocol, Degradation, Degradation]:
    """The protocol, and the degradations of training and of testing."""
    trained, tested = _resolved(config, ["degradation", "test_degradation"]).values()
    degradation = build(Degradation, trained, "degradation.")
    observed = build(Degradation, trained | (tested or {}), "test_degradation.")
    if observed.offset != degradation.offset:
        raise InputError(
            f"test_degradation.kernel={observed.kernel}: has another pixel grid than "
            f"{degradation.kernel}"
        )
    return build(Protocol, _resolved(config, _PROTOCOL)), degradation, observed


def _is_presentation(key: str) -> bool:
    return key.partition(".")[0] in _PRESENTATION


def _resolved(config: DictConfig, keys: list[str]) -> Tree:
    values = {key: config.get(key) for key in keys}
    return {
        key: OmegaConf.to_container(value, resolve=True) if OmegaConf.is_config(value) else value
        for key, value in values.items()
    }
