from patchsr.report.comparison import draw
from patchsr.report.results import Results
from patchsr.store.running import job

with job(snakemake):
    draw(Results(snakemake.input.settings))
