"""Every comparison with a peer, on equal threads: `benchmarks/run peers [CASE...]`."""

import os
import sys
import warnings
from pathlib import Path

THREADS = int(os.environ.setdefault("OMP_NUM_THREADS", "2"))  # Libraries read it as they load.

import baseline_cases  # noqa: E402
import boosting_cases  # noqa: E402
import cascade_cases  # noqa: E402
import pandas as pd  # noqa: E402
import sparse_cases  # noqa: E402

CASES = {
    "omp": sparse_cases.omp,
    "ksvd": sparse_cases.dictionary_learning,
    "dual_upscale": sparse_cases.dual_upscale,
    "boosting": boosting_cases.boosting,
    "pair_search": boosting_cases.pair_search,
    "cascade_fast": cascade_cases.cascade_fast,
    "aplus_upscale": baseline_cases.aplus_upscale,
    "lasso": baseline_cases.lasso,
}

warnings.filterwarnings("ignore", module="sklearn")
rows, unlike = [], []
for case in sys.argv[1:] or CASES:
    for peer, seconds, peer_seconds, comparable, evidence in CASES[case](THREADS):
        ratio = peer_seconds / seconds
        print(
            f"{case} against {peer}: {seconds:.4f} s, {peer_seconds:.4f} s, {ratio:.1f}x; "
            f"{evidence}",
            flush=True,
        )
        rows.append((case, peer, seconds, peer_seconds, ratio))
        unlike += [] if comparable else [f"{case} against {peer}"]
if unlike:
    sys.exit(f"the two sides did not compute comparable results: {', '.join(unlike)}")
if not sys.argv[1:]:
    Path("results").mkdir(exist_ok=True)
    table = pd.DataFrame(rows, columns=["case", "peer", "seconds", "peer_seconds", "ratio"])
    table.to_csv("results/speed.csv", index=False, float_format="%.4g")
