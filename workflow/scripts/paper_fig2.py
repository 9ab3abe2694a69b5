from patchsr.report.paper_figures import draw_fig2
from patchsr.report.results import Results
from patchsr.store.running import job

with job(snakemake):
    draw_fig2(Results(snakemake.input.settings))
