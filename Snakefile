from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/common.smk"
include: "workflow/rules/store_inputs.smk"
include: "workflow/rules/store.smk"
include: "workflow/rules/report_inputs.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/target_inputs.smk"
include: "workflow/rules/targets.smk"


rule all:
    """Both papers."""
    default_target: True
    input:
        results_of("all"),
    params:
        target="all",
