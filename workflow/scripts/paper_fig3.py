from patchsr.report.paper_figures import draw_fig3
from patchsr.report.results import Results
from patchsr.store.running import job

with job(snakemake):
    draw_fig3(Results(snakemake.input.settings))
