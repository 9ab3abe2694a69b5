"""Fetch a dataset's files, verify them, and store their grey values and their colours."""

from patchsr.datasets.loading import load_images
from patchsr.store.files import write_stack
from patchsr.store.running import job

with job(snakemake):
    write_stack(snakemake.output[0], load_images(**snakemake.params.settings))
