"""Copy to results/reference the tables and plots, and the one set of faces that may be shown."""

import shutil
from pathlib import Path

from patchsr.storage import atomic
from patchsr.store.files import RESULTS
from patchsr.store.running import job

EVERYWHERE = {"table.md", "claims.md", "claims.csv"}
OF_THE_PAPERS = {"psnr.csv", "fig1.png", "error_curve_coarse.csv", "timing.csv", "psnr_time.png"}
OPENLY_LICENSED = {f"london/{figure}.png" for figure in ("fig2", "fig3", "rows")}

with job(snakemake):
    for file in snakemake.input:
        name = Path(file).relative_to(RESULTS / "paper")
        of_a_paper = name.parent.as_posix() in ("table1", "faces", "beyond", "benchmark")
        if name.as_posix() == "benchmark/psnr.csv":  # Its 8000 rows change with every timing.
            continue
        if (
            name.name in EVERYWHERE
            or (of_a_paper and name.name in OF_THE_PAPERS)
            or name.as_posix() in OPENLY_LICENSED
        ):
            with atomic(RESULTS / "reference" / name) as scratch:
                shutil.copyfile(file, scratch)
