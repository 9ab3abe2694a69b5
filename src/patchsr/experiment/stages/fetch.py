"""Fetch a dataset's files, verify them, and store them as grey images."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from tqdm import tqdm

from patchsr.arrays import Plane
from patchsr.datasets.sources import file_hash, source
from patchsr.errors import InputError
from patchsr.experiment.stack import write_stack
from patchsr.experiment.store import Job
from patchsr.imaging.colour import to_grey
from patchsr.imaging.reading import read_picture


def run(job: Job) -> None:
    """Write the images with their names."""
    write_stack(Path(job.output), _images(job))


def _images(job: Job) -> Iterator[tuple[Plane, str]]:
    settings = job.settings
    for name, file, sha256 in tqdm(
        settings["entries"], "fetching", unit="file", delay=2, mininterval=1
    ):
        if settings["folder"]:
            path = Path(settings["folder"], file)
            if not path.is_file() or file_hash(path) != sha256:
                raise InputError(f"{path}: changed after the run began; run again")
        else:
            from patchsr.datasets.fetching import fetch  # Local files need no HTTP library.

            path = fetch(source(settings["source"]), file)
        plane = to_grey(read_picture(path).pixels, settings["colour"])
        if not settings["tiles"]:
            yield plane, name
            continue
        height, width, most = settings["tiles"]
        places = list(
            itertools.product(
                range(0, len(plane) - height + 1, height),
                range(0, plane.shape[1] - width + 1, width),
            )
        )
        for top, left in places[:: max(1, len(places) // most)][:most]:
            yield plane[top : top + height, left : left + width], f"{name}/{top}-{left}"
