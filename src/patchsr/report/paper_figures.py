"""The papers' figures of images, and the pair of images for the page's slider."""

import numpy as np
from PIL import Image, PngImagePlugin

from patchsr.arrays import Array
from patchsr.report.comparison import compare
from patchsr.report.figures import Panel, panels, save
from patchsr.report.pictures import degradation, plane, to_bytes
from patchsr.report.results import Results, Run, grouped
from patchsr.store.files import read_notes, read_planes

Pair = list[tuple[str, Array]]
"""Two titled images for the slider."""

_FIG4_IMAGES = "Foliage", "Lena", "Monarch"
_SLIDER_SIDE = 768


def fig4_images(run: Run) -> list[str]:
    """The paper's three, or else the first three."""
    return [name for name in _FIG4_IMAGES if name in run.scores] or list(run.scores)[:3]


def draw_fig2(results: Results) -> None:
    """The AdaBoost paper's example from the first dataset, and every row's from the last."""
    runs = _boosted(results)
    _face(results, "fig2", runs[0], subject=0)
    last, position = runs[-1], _front_view(runs[-1], 0)
    image = list(last.scores)[position]
    shown = [Panel("Original", plane(last, "images", position))]
    for run, *_ in grouped(results.columns[last.column], lambda run: run.row).values():
        title = f"{run.row_title}\n{run.scores[image]['psnr']:.2f} dB"
        shown.append(Panel(title, plane(run, "estimates", position)))
    figure = panels([shown[start : start + 4] for start in range(0, len(shown), 4)])
    save(
        results,
        "rows",
        f"{image} of {last.test['title']}, from every row.",
        figure,
        last.test["terms"],
    )


def draw_fig3(results: Results) -> None:
    """Its example from the last dataset, or the dual-dictionary paper's overview of its images."""
    if results.record["report"] == "faces":
        runs = _boosted(results)
        _slider(results, *_face(results, "fig3", runs[-1], subject=0 if len(runs) > 1 else -1))
        return
    runs = next(iter(results.columns.values()))
    first, last = runs[0], runs[-1]
    trained = [(run.files["training"], run.train["terms"]) for run in runs if run.train][:1]
    sources = [*((file, 1, " (training)") for file, _ in trained), (first.files["images"], 11, "")]
    shown = [
        Panel(name + suffix, image)
        for file, most, suffix in sources
        for name, image in zip(read_notes(file)[:most], read_planes(file), strict=False)
    ]
    figure = panels([shown[start : start + 4] for start in range(0, len(shown), 4)])
    caption = f"Fig. 3. {'A training image and test images' if trained else 'Test images'}."
    save(results, "fig3", caption, figure, *(terms for _, terms in trained), first.test["terms"])

    name = fig4_images(first)[-1]
    position = list(first.scores).index(name)
    pair = [(run.title, plane(run, "estimates", position)) for run in (first, last)]
    _slider(results, f"{name}. {first.test['terms']}", pair)


def draw_fig4(results: Results) -> None:
    """The dual-dictionary paper's crops, from the first dataset."""
    run = results.runs[0]
    crops = [{"image": name, "dataset": run.dataset, "size": 96} for name in fig4_images(run)]
    compare(results, "fig4", crops, "Fig. 4. ")


def _boosted(results: Results) -> list[Run]:
    runs = results.of("adaboost", "adaboost-literal")
    return [
        run
        for run in runs
        if run.row == runs[0].row and run.settings["seed"] == runs[0].settings["seed"]
    ]


def _front_view(run: Run, subject: int) -> int:
    """UMIST turns each subject from profile to front, so take the subject's last image."""
    subjects = np.array([image.partition("/")[0] for image in run.scores])
    return int(np.flatnonzero(subjects == subjects[subject])[-1])


def _face(results: Results, name: str, run: Run, subject: int) -> tuple[str, Pair]:
    images, position = list(run.scores), _front_view(run, subject)
    spline = degradation(run).spline(plane(run, "low", position)).clip(0, 255)
    result = plane(run, "estimates", position)
    row = [
        Panel("(a) Original", plane(run, "images", position)),
        Panel("(b) Spline", spline),
        Panel(f"(c) {run.title}", result),
        Panel("(d) Learnt detail, ±30", result - spline, 30),
    ]
    caption = f"{images[position]} of {run.test['title']}. {run.test['terms']}".strip()
    save(results, name, f"Fig. {name[-1]}. {caption}", panels([row]))
    return caption, [("Spline", spline), (run.title, result)]


def _slider(results: Results, caption: str, pair: Pair) -> None:
    for name, (title, pixels) in zip(("before", "after"), pair, strict=True):
        texts = PngImagePlugin.PngInfo()
        texts.add_text("Title", title)
        texts.add_text("Description", f"{results.record['note']} {caption}".strip())
        image = Image.fromarray(to_bytes(pixels[:_SLIDER_SIDE, :_SLIDER_SIDE]))
        image.save(results.folder / f"{name}.png", pnginfo=texts, compress_level=1)
