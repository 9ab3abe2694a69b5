"""The benchmark's tables: one per dataset, with the published PSNR beside ours."""

import math

from patchsr.imaging.metrics import metric_named
from patchsr.report import published
from patchsr.report.formats import Table, listing, number
from patchsr.report.means import best_cells, cell, describe_data, describe_means
from patchsr.report.results import Results, Run, grouped


def benchmark_table(results: Results, runs: list[Run]) -> Table:
    """The runs of one dataset, and under them the methods that are only published."""
    columns = {c: own[0] for c, own in results.columns.items() if c.dataset == runs[0].dataset}
    theirs = {column: published.standard_means(run) for column, run in columns.items()}
    names = list(dict.fromkeys(name for means in theirs.values() for name in means))
    measures = [results.metrics[0], *["published"] * bool(names), *results.metrics[1:]]
    places = [(column, measure) for column in columns for measure in measures]
    titles = ("Published" if m == "published" else metric_named(m).title for _, m in places)
    head = [
        ["", "", *(columns[column].column_title[1] for column, _ in places)],
        ["Method", "Training", *titles],
    ]

    def line(title: str, name: str, own: list[Run]) -> list[str]:
        seeds = grouped(own, lambda run: run.column)
        values = (
            number(theirs[column].get(name, math.nan))
            if m == "published"
            else cell(results, seeds.get(column, []), m)
            for column, m in places
        )
        training = [run.train["title"] for run in own if run.train]
        source = [published.STANDARD[name].training if name in names else ""] * bool(names)
        return [title, listing(training) if training else "", *values, *source]

    rows = [own for row in results.rows.values() if (own := [run for run in row if run in runs])]
    body = [line(own[0].row_title, own[0].label, own) for own in rows]
    bold = best_cells(body, {k: m for k, (_, m) in enumerate(places, 2) if m != "published"})
    others = [name for name in names if name not in {run.label for run in runs}]
    body += [line(published.STANDARD[name].title, name, []) for name in others]
    caption = [f"{runs[0].test['title']}.", describe_means(results, results.metrics)]
    caption += ["Our best value of each column is bold."] * bool(bold)
    if names:
        head = [[*head[0], ""], [*head[1], "Published training"]]
        caption.append("Published values are PSNR.")
    if recomputed := [
        published.STANDARD[name].title for name in names if published.STANDARD[name].recomputed
    ]:
        caption.append(
            f"Those of {listing(recomputed)} are recomputed from their authors' dictionaries."
        )
    return Table(
        " ".join([*caption, describe_data(results, training=False)]).strip(), head, body, bold
    )
