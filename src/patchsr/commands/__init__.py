"""The subcommands of `patchsr`, one file each. `run` returns the failures to list at the end."""
