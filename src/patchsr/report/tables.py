"""An experiment's psnr.csv and tables, and summary.json, from which the page is made."""

import json
from pathlib import Path

from patchsr.report.benchmark import benchmark_table
from patchsr.report.formats import to_csv, to_latex, to_markdown, to_text
from patchsr.report.means import long_table, wide_table
from patchsr.report.paper_tables import face_table, table1
from patchsr.report.provenance import provenance
from patchsr.report.results import Results, grouped
from patchsr.report.scores import psnr_frame
from patchsr.report.verdicts import Verdicts
from patchsr.storage import write_text


def write(results: Results, root: Path) -> None:
    """`table` has the form that the experiment's `report` names, and `wide` is alike for all."""
    report, wide = results.record["report"], wide_table(results, results.metrics)
    if report == "table1":
        own = [table1(results, runs) for runs in results.columns.values()]
    elif report == "benchmark":
        datasets = grouped(results.runs, lambda run: run.dataset).values()
        own = [benchmark_table(results, runs) for runs in datasets]
    elif report == "faces":
        own = [face_table(results)]
    else:
        own = [wide_table(results, ["psnr"]) if report == "beyond" else long_table(results)]
    for name, tables in ("table", own), ("wide", [wide]):
        for table in tables:
            table.caption = f"{results.record['note']} {table.caption}".strip()
        floats = (to_latex(t, results.label(f"{name}{k or ''}")) for k, t in enumerate(tables))
        write_text(results.folder / f"{name}.md", "\n".join(map(to_markdown, tables)))
        write_text(results.folder / f"{name}.tex", "\n".join(floats))
    write_text(results.folder / "psnr.csv", to_csv(psnr_frame(results)))

    main, verdicts = [wide] if report == "plain" else own, Verdicts(results)
    shown = main if report in ("plain", "benchmark") else [*own, wide]
    summary = {
        "text": "\n\n".join(
            [results.record["title"], *(f"{to_text(t)}\n{t.caption}" for t in main)]
        ),
        "tables": [vars(table) | {"head": table.spans()} for table in shown],
        "claims": verdicts.claims,
        "departures": list(dict.fromkeys(verdicts.departures)),
        "provenance": provenance(results, root),
    }
    write_text(results.folder / "summary.json", json.dumps(summary))
