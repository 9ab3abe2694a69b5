cores: all
scheduler: greedy
# Paths are hashes of settings, inputs and code, so Snakemake need not watch those itself.
rerun-triggers: mtime
rerun-incomplete: true
quiet: [reason]
