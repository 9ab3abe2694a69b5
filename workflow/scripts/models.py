"""Copy the trained models into the package."""

import shutil
from pathlib import Path

from patchsr.storage import atomic
from patchsr.store.running import job

with job(snakemake):
    for name, model in snakemake.input.items():
        with atomic(Path(snakemake.params.folder, f"{name}.npz")) as scratch:
            shutil.copyfile(model, scratch)
