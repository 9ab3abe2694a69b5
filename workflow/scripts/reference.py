"""Copy to results/reference the tables and plots, none of which shows an image of a dataset."""

import shutil
from pathlib import Path

from patchsr.storage import atomic
from patchsr.store.files import RESULTS
from patchsr.store.running import job

EVERYWHERE = {"table.md", "claims.md", "claims.csv"}
OF_THE_PAPERS = {"psnr.csv", "fig1.png", "error_curve_coarse.csv", "timing.csv", "psnr_time.png"}

with job(snakemake):
    for file in snakemake.input:
        name = Path(file).relative_to(RESULTS / "paper")
        if name.as_posix() == "benchmark/psnr.csv":  # Its 8000 rows change with every timing.
            continue
        if name.name in EVERYWHERE or (name.name in OF_THE_PAPERS and len(name.parts) == 2):
            with atomic(RESULTS / "reference" / name) as scratch:
                shutil.copyfile(file, scratch)
