from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from patchsr.report import published
from patchsr.report.claims import (
    FAILS,
    HOLDS,
    PARTLY,
    convergence_claim,
    dual_claims,
    face_claims,
    paired_interval,
)
from patchsr.report.formats import Table, to_csv, to_markdown
from patchsr.report.page import _place, distance_from

PAPER = pd.DataFrame(published.TABLE1, index=published.TABLE1_METHODS).T


def test_the_published_table_has_the_papers_averages():
    # The paper prints 31.69 for bicubic, although its nine rows average 31.67.
    np.testing.assert_allclose(
        PAPER.mean() - list(published.TABLE1_AVERAGE), [-0.02, 0, 0], atol=0.005
    )


def test_intervals_equal_scipys_and_count_subjects():
    gains = pd.Series([1.0, 3.0, 2.5, 4.0, 0.5], ["a/1", "a/2", "b/1", "c/1", "c/2"])
    assert paired_interval(gains)[1:] == pytest.approx(
        stats.ttest_1samp(gains, 0).confidence_interval()
    )
    assert paired_interval(gains, by_subject=True)[1:] == pytest.approx(
        stats.ttest_1samp([2, 2.5, 2.25], 0).confidence_interval()
    )


@pytest.mark.parametrize(
    ("loss", "verdicts"), [(0, [HOLDS] * 3), (0.31, [PARTLY] * 3), (5, [FAILS] * 3)]
)
def test_dual_verdicts_follow_the_data(loss, verdicts):
    assert [
        claim.verdict for claim in dual_claims(PAPER.assign(dual=PAPER["dual"] - loss), PAPER)
    ] == verdicts


def test_face_verdicts_follow_the_data():
    steps, wobble = np.arange(1, 1001)[None], np.array([-0.02, 0, 0.02])
    curves = 0.02 + 0.4 / steps**2, 0.5 - 0.00048 * steps, 0.5 + 0.0 * steps
    assert [convergence_claim("m", curve).verdict for curve in curves] == [HOLDS, FAILS, FAILS]
    psnr = pd.DataFrame(
        {"spline": 30, "adaboost": 32 + wobble, "adaboost-literal": 30 + wobble},
        ["a/1", "b/1", "c/1"],
    )
    bias = pd.DataFrame({"adaboost-b1.1": wobble - 2, "adaboost": wobble}, psnr.index)
    assert [claim.verdict for claim in face_claims(psnr, bias)] == [HOLDS, FAILS, HOLDS, FAILS]


def test_formulas_and_markup_stay_text():
    assert to_csv(pd.DataFrame({"image": ["=1", "-x", "@y", "a=b"], "gain": -1.0})).split() == [
        "image,gain",
        "'=1,-1",
        "'-x,-1",
        "'@y,-1",
        "a=b,-1",
    ]
    assert r"| a\|\<b\>\_ |" in to_markdown(Table("", [["h"]], [["a|<b>_"]]))


def test_distance_from_the_reference(tmp_path):
    heading = "dataset,image,scale,method,psnr\n"
    (tmp_path / "old.csv").write_text(heading + "d,a,2,m,30\nd,b,2,m,31\nd,c,2,m,9\n")
    (tmp_path / "new.csv").write_text(heading + "d,a,2,m,30.1\nd,b,2,m,30.7\n")
    text = distance_from(tmp_path / "old.csv", tmp_path / "new.csv")
    assert "2 rows" in text
    assert "0.200 dB on average and 0.300 dB at most (m, b)" in text


def test_the_page_shows_the_papers_before_the_studies_that_are_named_after_them():
    names = ["table1", "faces", "beyond", "beyond/faces", "beyond/table1", "ablations/a", "london"]
    folders = [Path("results/paper", name) for name in names]
    assert sorted(folders, key=_place) == folders
