"""From experiment files and overrides to the content-addressed jobs that Snakemake runs."""
