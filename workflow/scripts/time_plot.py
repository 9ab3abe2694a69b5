from patchsr.report.results import Results
from patchsr.report.time_plot import draw
from patchsr.store.running import job

with job(snakemake):
    draw(Results(snakemake.input.settings))
