"""A run's images and models as files with readable names."""

import collections
import re
from pathlib import Path

from PIL import Image

from patchsr.arrays import Array
from patchsr.compute.threads import parallel_map
from patchsr.imaging.degradation import Degradation
from patchsr.imaging.picture import SUFFIXES
from patchsr.methods import method_class
from patchsr.methods._model import Model
from patchsr.outside.rows import KINDS
from patchsr.report.pictures import Pictures, to_bytes
from patchsr.report.results import Point, Results, Run, grouped, short, telling


def write_images(results: Results, folder: Path) -> None:
    """Write DATASET/xSCALE/ROW/IMAGE.png, with the rows `low` and `original` too."""
    datasets = _unique({name: _safe(Path(name).name) for name in results.exact})
    seeds = ["seed"] * (len({run.settings["seed"] for run in results.runs}) > 1)
    rows = _unique(
        {
            (r.row, r.column.point, r.at(seeds)): _name(
                r.label, r.point + r.column.point + r.at(seeds)
            )
            for r in results.runs
        },
        "low",
        "original",
    )
    for column, runs in results.columns.items():
        place = folder / datasets[column.dataset] / f"x{column.scale}"
        stems = {
            i: i.rpartition(".")[0] if Path(i).suffix.lower() in SUFFIXES else i
            for i in runs[0].scores
        }
        files = _unique(
            {image: "/".join(map(_safe, stem.split("/"))) for image, stem in stems.items()}
        )
        observations = list(grouped(runs, lambda run: run.files["low"]).values())

        def write(
            task: tuple[int, str], place: Path = place, observations: list[list[Run]] = observations
        ) -> None:
            number, file = task
            for alike in observations:
                pictures, point = Pictures(alike[0], number), alike[0].column.point
                point += alike[0].at(seeds) * (len(observations) > 1)
                _save(place / _name("low", point), file, pictures.low())
                for run in alike:
                    _save(
                        place / rows[run.row, run.column.point, run.at(seeds)],
                        file,
                        pictures.estimate(run),
                    )
            _save(place / "original", file, pictures.original)

        parallel_map(write, enumerate(files.values()))


def write_models(results: Results, folder: Path) -> None:
    """Write ROW.npz for each row, with all its parameters, also those that training ignores."""
    own = [run for run in results.runs if run.method not in KINDS]
    folder.mkdir(exist_ok=True)
    models = grouped(own, lambda run: repr((run.label, _definition(run))))
    names = {}
    for key, (run, *_) in models.items():
        siblings = [runs[0] for runs in models.values() if runs[0].label == run.label]
        keys = telling(siblings, [*results.differing, "seed"], lambda run: run.label)
        names[key] = _name(run.label, run.at(keys))
    for key, name in _unique(names).items():
        run = models[key][0]
        arrays = Model.load(run.files["model"]).arrays if run.train else {}
        method = method_class(run.method)(**run.group(run.method))
        trained_for = Degradation(**run.group("degradation"))
        Model(method, trained_for, arrays).save(folder / f"{name}.npz")


def _definition(run: Run) -> tuple:
    return run.files.get("model"), run.group(run.method), run.group("degradation")


def _name(label: str, point: Point) -> str:
    return _safe(
        "_".join([label, *(re.sub(r"[=, \[\]]+", "-", text).strip("-") for text in short(point))])
    )


def _safe(name: str) -> str:
    """A name that is one part of a path on every system."""
    return re.sub(r'[\x00-\x1f/\\:*?"<>|]|^\.|^$', "_", name)[:120]


def _unique(names: dict, *taken: str) -> dict:
    """Number the names that would share a file."""
    uses, unique = collections.Counter(taken), {}
    for key, name in names.items():
        uses[name.casefold()] += 1
        unique[key] = name if uses[name.casefold()] == 1 else f"{name}~{uses[name.casefold()]}"
    return unique


def _save(folder: Path, name: str, pixels: Array) -> None:
    path = folder / f"{name}.png"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(to_bytes(pixels)).save(path, compress_level=2)
