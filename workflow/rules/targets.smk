# The names on the command line: one per file in config/experiment, and a few commands.


rule reference:
    """Refresh results/reference from a full run."""
    input:
        without_config(results_of("reference")),
    log:
        "results/store/logs/reference.log",
    localrule: True
    params:
        target="reference",
    script:
        "../scripts/reference.py"


rule models:
    """Train the models that ship in the package, and put them there."""
    input:
        unpack(without_config(shipped_models)),
    log:
        "results/store/logs/models.log",
    localrule: True
    params:
        folder=str(ROOT / "src/patchsr/models"),
    script:
        "../scripts/models.py"


rule prune:
    """Delete from the store what no folder of results was made from."""
    input:
        alone,
    log:
        "results/store/logs/prune.log",
    localrule: True
    script:
        "../scripts/prune.py"


rule show_config:
    """Print the resolved config of the other targets, and run nothing."""
    input:
        print_config,


for target in EXPERIMENTS:
    if target not in ("all", "reference"):

        rule:
            name:
                target
            input:
                results_of(target),
            params:
                target=target,
