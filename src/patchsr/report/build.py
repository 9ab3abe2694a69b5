"""The job that fills one study's folder."""

import json
from pathlib import Path

from patchsr.experiment.folders import refilling
from patchsr.experiment.store import Job
from patchsr.report import beyond, faces, sweep, table1
from patchsr.report.provenance import provenance
from patchsr.report.results import PSNR_COLUMNS, Results
from patchsr.report.sheet import Sheet

_REPORTS = {
    "table1": table1.write,
    "faces": faces.write,
    "beyond": beyond.write,
    "sweep": sweep.write,
}


def run(job: Job) -> None:
    """Write psnr.csv, the tables and figures, and summary.json, from which the page is made."""
    settings = job.settings
    results = Results(settings["runs"])
    with refilling(Path(job.output)) as folder:
        sheet = Sheet(folder, settings["stand_in"])
        sheet.csv("psnr", results.scores[PSNR_COLUMNS + results.swept_columns])
        _REPORTS[settings["report"]](sheet, results)
        summary = {key: settings[key] for key in ("title", "stand_in", "overrides")}
        summary |= {"claims": sheet.claims, "parts": sheet.items, "provenance": provenance(job)}
        (folder / "summary.json").write_text(json.dumps(summary))
