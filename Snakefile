import sys
from pathlib import Path

from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/common.smk"
include: "workflow/rules/fetch.smk"
include: "workflow/rules/degrade.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/infer.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/report.smk"


rule all:
    """Both papers: table1 and faces."""
    default_target: True
    input:
        WANTED,


rule demo:
    """Every method and kind of output on stand-in images, with no download."""
    input:
        WANTED,


rule table1:
    """The dual-dictionary paper's Table 1, Fig. 3 and Fig. 4."""
    input:
        WANTED,


rule faces:
    """The AdaBoost paper's Figs. 1 to 3, and a PSNR table."""
    input:
        WANTED,


rule beyond:
    """The cascade on the Table 1 images, Set5 and Set14."""
    input:
        WANTED,


rule ablations:
    """Every preset in config/ablation, or the one named by preset=."""
    input:
        WANTED,


rule reference:
    """Refresh results/reference from a full run."""
    input:
        WANTED,


rule models:
    """Train the models that ship in the package."""
    input:
        WANTED,


rule show_config:
    """Print the resolved config of the other targets, and stop."""
    input:
        [],
