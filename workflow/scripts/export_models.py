from pathlib import Path

from patchsr.report.export import write_models
from patchsr.report.results import Results
from patchsr.store.running import job

with job(snakemake):
    write_models(Results(snakemake.input.settings), Path(snakemake.output[0]))
