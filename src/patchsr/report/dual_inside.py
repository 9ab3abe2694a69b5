"""What `dual` has learnt: its atoms, and the detail that each stage adds."""

import numpy as np

from patchsr.methods._model import Model
from patchsr.methods.dual import Dual
from patchsr.report.figures import Panel, panels, save
from patchsr.report.paper_figures import fig4_images
from patchsr.report.pictures import mosaic, plane
from patchsr.report.results import Results

_STAGES = "Main", "Residual", "Second residual", "Third residual"


def draw(results: Results) -> None:
    """Both figures, for the first run of `dual`."""
    run = results.of("dual")[0]
    model = Model.load(run.files["model"])
    assert isinstance(model.method, Dual)
    stages = _STAGES[: len(model.method.atoms)]
    atoms = [
        Panel(f"{stage} dictionary", mosaic(model.arrays[f"high_dictionary{k}"]), 1)
        for k, stage in enumerate(stages)
    ]
    caption = "The first high-frequency atoms of each dictionary, each scaled to its peak."
    save(results, "atoms", caption, panels([atoms], 4))

    low = plane(run, "low", list(run.scores).index(fig4_images(run)[-1]))
    base, *details = model.method.layers(model.arrays, model.degradation, low)
    layers = [Panel("Bicubic", base)]
    for stage, detail in zip(stages, details, strict=False):
        limit = max(1, round(float(np.quantile(np.abs(detail), 0.995))))
        layers.append(Panel(f"{stage} detail, ±{limit} grey levels", detail, limit))
    caption = "The bicubic image and the detail that each stage adds."
    save(results, "layers", caption, panels([layers], 3.3), run.test["terms"])
