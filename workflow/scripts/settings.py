"""Record what a folder is made from, and clear it of what other settings left there."""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np

from patchsr.errors import InputError
from patchsr.storage import write_text
from patchsr.store.files import read_notes, read_planes, records
from patchsr.store.running import job


def same_image(first: str, second: str) -> tuple[str, str] | None:
    """The names of an image of each file that have the same grey values, if there are any."""
    names = dict(
        zip(map(zlib.crc32, read_planes(first)), enumerate(read_notes(first)), strict=True)
    )
    for plane, name in zip(read_planes(second), read_notes(second), strict=True):
        number, other = names.get(zlib.crc32(plane), (None, ""))
        if number is not None and np.array_equal(plane, *read_planes(first, [number])):
            return other, name
    return None


with job(snakemake):
    record, file = snakemake.params.record, Path(snakemake.output[0])
    # Planning compares files. This finds an image that was saved again in another format.
    learners = (run["files"] for run in record["runs"] if run["train"] and not run["seen"])
    for training, test in {(files["training"], files["images"]) for files in learners}:
        if names := same_image(training, test):
            raise InputError(
                "the training image {} has the pixels of the test image {}; if that is meant, "
                "name the test set in seen=[...]".format(*names)
            )

    earlier = records(file.parent).get(file.parent.as_posix(), {})
    if earlier.get("key") != record["key"]:
        for name in snakemake.params.generated:
            (file.parent / name).unlink(missing_ok=True)
    made_from = [[(r["label"], r["files"]) for r in of.get("runs", ())] for of in (earlier, record)]
    if earlier and made_from[0] != made_from[1]:
        for name in "images", "models":
            shutil.rmtree(file.parent / name, ignore_errors=True)
    write_text(file, json.dumps(record))
