# These settings override those of --profile, so none of them concerns a machine.
logger: [patchsr]
scheduler: greedy
# Paths in the store are hashes of settings, inputs and code, so Snakemake need not watch those.
rerun-triggers: [mtime, params]
rerun-incomplete: true
