"""Which claims an experiment can judge: only those whose own protocol its runs follow."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from patchsr.report import claims, published
from patchsr.report.claims import Claim
from patchsr.report.published import DUAL_PROTOCOL, FACE_PROTOCOL, STANDARD_PROTOCOL, Protocol
from patchsr.report.results import Results, Run, grouped
from patchsr.report.scores import by_image

_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "adaboost-b1.1": ("adaboost", {"b": 1.1}),
    "cascade-single": ("cascade", {"stages": 2}),
}
"""The rows that claims name beside methods: their method, and what they change."""


class Verdicts:
    """The `claims` that were judged, and the `departures` that kept others from it."""

    def __init__(self, results: Results) -> None:
        self._results, self.departures = results, list[str]()
        judges = {"table1": self._dual, "faces": self._faces, "beyond": self._cascade}
        self.claims: list[Claim] = list(judges.get(results.record["report"], list)())

    def _faithful(self, protocol: Protocol, dataset: str, *labels: str) -> list[Run]:
        """The runs of these rows on `dataset` that follow the protocol; of seeds, the first."""
        runs = [run for label in labels for run in self._results.runs if run.label == label]
        tested = [run for run in runs if run.test["content"] == published.CONTENT[dataset]]
        faithful = []
        for run in tested or runs:
            method, changed = _VARIANTS.get(run.label, (run.label, {}))
            departures = protocol.departures(run, dataset, changed) + ["variants"] * (
                run.method != method
            )
            self.departures += departures
            faithful += [] if departures else [run]
        return [
            seeds[0] for seeds in grouped(faithful, lambda run: (run.label, run.scale)).values()
        ]

    def _dual(self) -> Iterable[Claim]:
        runs = self._faithful(DUAL_PROTOCOL, "table1", *published.TABLE1_METHODS, "deconvolution")
        ours = by_image(self._results, runs)
        theirs = pd.DataFrame(published.TABLE1, published.TABLE1_METHODS).T.loc[ours.index]
        return claims.dual_claims(ours, theirs)

    def _faces(self) -> Iterable[Claim]:
        labels = "adaboost", "adaboost-literal", "adaboost-b1.1", "spline", "ridge"
        runs = self._faithful(FACE_PROTOCOL, "umist-unseen", *labels)
        for run in runs:
            if run.label in labels[:2]:
                with np.load(run.files["model"]) as model:
                    yield claims.convergence_claim(run.label, model["test_error"])
        with_bias = runs if "bias" in self._results.metrics else []
        yield from claims.face_claims(
            by_image(self._results, runs), by_image(self._results, with_bias, "bias")
        )

    def _cascade(self) -> Iterable[Claim]:
        results = self._results
        for label, data in ("cascade", "t91"), ("cascade-single", "hr049"):
            for run in self._faithful(DUAL_PROTOCOL._replace(train=data), "table1", label):
                yield claims.beats_published_dual(label, data, by_image(results, [run])[label])
        margins = [
            results.mean([run], "psnr")[0] - values[run.scale - 2]
            for dataset, values in published.STANDARD["fsrcnn"].means.items()
            for run in self._faithful(STANDARD_PROTOCOL, dataset, "cascade")
        ]
        if margins:
            yield claims.matches_rival("FSRCNN on T91", margins)
