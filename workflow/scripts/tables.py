from pathlib import Path

from patchsr.report.results import Results
from patchsr.report.tables import write
from patchsr.store.running import job

with job(snakemake):
    write(Results(snakemake.input.settings), Path(snakemake.params.root))
