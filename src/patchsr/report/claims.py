"""The papers' claims, each judged by a stated rule from the numbers of a run."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from patchsr.arrays import Array
from patchsr.report import published
from patchsr.report.formats import number

HOLDS, PARTLY, FAILS, UNDECIDED = "holds", "holds in part", "does not hold", "undecided"
TOLERANCE_DB = 0.1
VISIBLE_SHIFT = 0.5
"""Grey levels: a smaller mean shift vanishes in rounding to 8 bits."""


class Claim(NamedTuple):
    """One row of the table that opens the page."""

    claim: str
    published: str
    ours: str
    verdict: str
    rule: str


class Interval(NamedTuple):
    """A mean and its 95% confidence interval."""

    mean: float
    low: float
    high: float

    def __str__(self) -> str:
        mean, low, high = (number(value, sign=True) for value in self)
        return f"{mean} [{low}, {high}]" if low else mean

    def exceeds(self, bound: float) -> str:
        """The verdict on "the true mean is above `bound`"."""
        return HOLDS if self.low > bound else FAILS if self.high <= bound else UNDECIDED


def paired_interval(differences: pd.Series, by_subject: bool = False) -> Interval:
    """Student's interval over images, or over subjects: the first folder of an image's name."""
    if by_subject:
        differences = differences.groupby(lambda name: name.partition("/")[0]).mean()
    count, mean = len(differences), float(differences.mean())
    from scipy.special import stdtrit  # Experiments without claims do not pay for this import.

    half = (
        stdtrit(count - 1, 0.975) * differences.std() / math.sqrt(count) if count > 1 else math.nan
    )
    return Interval(mean, mean - half, mean + half)


def dual_claims(ours: pd.DataFrame, theirs: pd.DataFrame) -> Iterator[Claim]:
    """From tables of PSNR by image and method, ours and the paper's."""
    if "dual" not in ours:
        return
    for baseline, stated in published.TABLE1_GAINS.items():
        if baseline not in ours:
            continue
        gain = paired_interval(ours["dual"] - ours[baseline])
        same = float((theirs["dual"] - theirs[baseline]).mean())
        verdict = gain.exceeds(0)
        if verdict == HOLDS and gain.mean < same - TOLERANCE_DB:
            verdict = PARTLY
        yield Claim(
            f"Dual gains {stated:g} dB over {baseline.capitalize()}",
            f"{stated:.2f} dB on nine images; {same:.2f} dB on these {len(ours)}",
            f"{gain} dB",
            verdict,
            f"The interval is above 0, and the mean is at most {TOLERANCE_DB} dB under the "
            "published gain.",
        )
    if rivals := [name for name in published.TABLE1_GAINS if name in ours]:
        wins = int((ours["dual"] > ours[rivals].max(axis=1)).sum())
        text = f"{wins} of {len(ours)}"
        if "deconvolution" in ours:
            ahead = (ours["dual"] > ours["deconvolution"]).sum()
            text += f"; against the linear control, which the paper lacks, {ahead} of {len(ours)}"
        verdict = HOLDS if wins == len(ours) else PARTLY if 2 * wins > len(ours) else FAILS
        yield Claim(
            "Dual has the highest PSNR on every image",
            "9 of 9",
            text,
            verdict,
            f"It beats {' and '.join(rivals)} on each image.",
        )


def convergence_claim(method: str, test_error: Array) -> Claim:
    """From the test error by orientation and round."""
    early, final = test_error[:, max(0, test_error.shape[1] // 20 - 1)], test_error[:, -1]
    settled = (np.abs(early - final) <= 0.01) & (final <= test_error.min(axis=1) + 0.01)
    separated = final <= 0.1
    verdict = (
        HOLDS if (settled & separated).all() else PARTLY if (settled & separated).any() else FAILS
    )
    return Claim(
        f"Boosting converges fast and consistently, to a good separation ({method})",
        "Fig. 1; no number",
        f"At 0 degrees {early[0]:.1%} after 5% of the rounds and {final[0]:.1%} at the end; "
        f"{settled.sum()} of {len(final)} orientations settle and {separated.sum()} separate",
        verdict,
        "In every orientation the final test error is at most 10%, and within one point of its "
        "minimum and of its value after 5% of the rounds.",
    )


def face_claims(psnr: pd.DataFrame, bias: pd.DataFrame) -> Iterator[Claim]:
    """From tables by image and method of one dataset."""

    def beats(method: str, rival: str, claim: str, stated: str) -> Iterator[Claim]:
        if method in psnr and rival in psnr:
            gain = paired_interval(psnr[method] - psnr[rival], by_subject=True)
            rule = f"The interval of the PSNR gain, over subjects, is above {TOLERANCE_DB} dB."
            yield Claim(claim, stated, f"{gain} dB", gain.exceeds(TOLERANCE_DB), rule)

    for method in "adaboost", "adaboost-literal":
        claim = f"The result has more true detail than the spline ({method})"
        yield from beats(method, "spline", claim, "Figs. 2 and 3; no number")
    for method in "adaboost-b1.1", "adaboost-literal", "adaboost":
        if method in bias:
            shift = paired_interval(bias[method], by_subject=True)
            size = shift if shift.mean >= 0 else Interval(-shift.mean, -shift.high, -shift.low)
            rule = (
                f"The interval of the mean error, over subjects, lies beyond {VISIBLE_SHIFT} grey "
                "levels."
            )
            yield Claim(
                f"Brightness is not preserved ({method})",
                "Section 3; no number",
                f"{shift} grey levels",
                size.exceeds(VISIBLE_SHIFT),
                rule,
            )
    claim = "Our check: boosting beats plain ridge regression"
    yield from beats("adaboost", "ridge", claim, "Not claimed")


def beats_published_dual(label: str, data: str, psnr: pd.Series) -> Claim:
    """From the PSNR by image of a method that is trained on `data`."""
    paper = pd.Series({image: published.TABLE1[image][-1] for image in psnr.index})
    gain = paired_interval(psnr - paper)
    return Claim(
        f"Ours: {label}, trained on {data}, beats the published dual",
        f"{paper.mean():.2f} dB",
        f"{psnr.mean():.2f} dB; {gain}",
        gain.exceeds(0),
        "The interval of the gain over the published values is above 0.",
    )


def matches_rival(rival: str, margins: list[float]) -> Claim:
    """From the cascade's means minus the published ones."""
    wins = sum(margin >= 0 for margin in margins)
    return Claim(
        f"Ours: cascade matches {rival}",
        "See the table",
        f"{wins} of {len(margins)} means, by {min(margins):+.2f} to {max(margins):+.2f} dB",
        HOLDS if wins == len(margins) else PARTLY if wins else FAILS,
        "No mean is below the published one.",
    )
