from pathlib import Path

from patchsr.report.export import write_images
from patchsr.report.results import Results
from patchsr.store.running import job

with job(snakemake):
    write_images(Results(snakemake.input.settings), Path(snakemake.output[0]))
