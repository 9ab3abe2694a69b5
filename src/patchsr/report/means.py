"""Tables of means that fit any experiment: the wide one for a paper, and the long one."""

import math
from collections.abc import Sequence

from patchsr.imaging.metrics import metric_named
from patchsr.report import published
from patchsr.report.formats import Table, listing, number
from patchsr.report.results import Results, Run, grouped


def wide_table(results: Results, metrics: Sequence[str]) -> Table:
    """Methods down, and datasets, scales and metrics across."""
    places = [(column, metric) for column in results.columns for metric in metrics]
    titles = [[*results.columns[c][0].column_title, metric_named(m).title] for c, m in places]
    levels = 2 if len(metrics) == 1 else 3
    head = [[""] + [title[level] for title in titles] for level in range(levels)]
    head[-1][0] = "Method"

    rows = [grouped(runs, lambda run: run.column) for runs in results.rows.values()]
    body = [
        [
            runs[0].row_title,
            *(cell(results, row.get(column, []), metric) for column, metric in places),
        ]
        for runs, row in zip(results.rows.values(), rows, strict=True)
    ]
    bold = best_cells(body, {place: metric for place, (_, metric) in enumerate(places, 1)})
    caption = [
        describe_means(results, metrics),
        "Our best value of each column is bold." * bool(bold),
    ]
    if results.record["published"] and "psnr" in metrics:
        theirs = {column: published.rivals(runs) for column, runs in results.columns.items()}
        for name in dict.fromkeys(name for means in theirs.values() for name in means):
            values = (theirs[c].get(name, math.nan) if m == "psnr" else math.nan for c, m in places)
            body.append([f"{name} (published)", *map(number, values)])
    if len(body) == len(results.rows):
        caption[1] = caption[1].replace("Our", "The")
    return Table(" ".join(filter(None, [*caption, describe_data(results)])), head, body, bold)


def best_cells(body: list[list[str]], metrics: dict[int, str]) -> list[list[int]]:
    """The [row, column] of the best values in some columns. Those that print alike tie."""
    best = []
    for column, name in metrics.items():
        merit = metric_named(name).merit
        merits = {
            k: merit(float(row[column].split()[0])) for k, row in enumerate(body) if row[column]
        }
        best += [
            [k, column] for k in merits if len(merits) > 1 and merits[k] == max(merits.values())
        ]
    return best


def long_table(results: Results) -> Table:
    """A line per dataset, method and setting."""
    scale = ["scale"] * (len({run.scale for run in results.runs}) > 1)
    keys = [*results.column_keys, *results.row_keys]
    head = [
        "dataset",
        *scale,
        "method",
        *keys,
        *(metric_named(m).title for m in results.metrics),
        "Seeds",
    ]
    body = []
    for dataset in results.exact:
        runs = (run for row in results.rows.values() for run in row if run.dataset == dataset)
        for seeds in grouped(runs, lambda run: (run.row, run.column)).values():
            run, point = seeds[0], dict(seeds[0].at(keys))
            setting = [
                dataset,
                *[str(run.scale)] * len(scale),
                run.label,
                *(point.get(k, "") for k in keys),
            ]
            body.append(
                [*setting, *(cell(results, seeds, m) for m in results.metrics), str(len(seeds))]
            )
    caption = f"{describe_means(results, results.metrics)} {describe_data(results)}"
    return Table(caption.strip(), [head], body)


def cell(results: Results, seeds: Sequence[Run], metric: str) -> str:
    """A mean, with its deviation if there are several seeds."""
    mean, spread = (
        number(value, metric_named(metric).digits) for value in results.mean(seeds, metric)
    )
    return f"{mean} ± {spread}" if spread else mean


def describe_means(results: Results, metrics: Sequence[str]) -> str:
    """The caption's sentence on what the numbers are."""
    measures = (
        metric_named(m).title + f" in {metric_named(m).unit}" * bool(metric_named(m).unit)
        for m in metrics
    )
    has_seeds = len(grouped(results.runs, lambda run: (run.row, run.column))) < len(results.runs)
    spread = " ± is the standard deviation over seeds." * has_seeds
    return f"Means over images of {listing(measures)}.{spread}"


def describe_data(results: Results, training: bool = True) -> str:
    """The caption's sentences on training, and on test images that need a word."""
    sentences = []
    learners = [run for run in results.runs if run.train]
    by_data = grouped(learners if training else [], lambda run: run.train and run.train["title"])
    if len(by_data) == 1:
        sentences.append(f"Training is on {listing(by_data)}.")
    elif "train" not in results.row_keys:
        for data, runs in by_data.items():
            for tests, some in _by_tests(runs, learners).items():
                sentences.append(f"Trained on {data}{tests}: {'; '.join(some)}.")
    if seen := [run.test["title"] for run in learners if run.seen]:
        sentences.append(f"{listing(seen)} may hold training images.")
    if exact := [image for images in results.exact.values() for image in images]:
        sentences.append(f"Restored exactly, and so left out of the means: {listing(exact)}.")
    return " ".join(sentences)


def _by_tests(runs: list[Run], learners: list[Run]) -> dict[str, list[str]]:
    """The titles of rows, by the test sets that they had this training for, unless all."""
    titles: dict[str, list[str]] = {}
    for title, own in grouped(runs, lambda run: run.title).items():
        always = len(own) == sum(run.title == title for run in learners)
        tests = "" if always else f" for {listing(run.test['title'] for run in own)}"
        titles.setdefault(tests, []).append(title)
    return titles
