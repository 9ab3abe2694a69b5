from patchsr.report.paper_figures import draw_fig4
from patchsr.report.results import Results
from patchsr.store.running import job

with job(snakemake):
    draw_fig4(Results(snakemake.input.settings))
