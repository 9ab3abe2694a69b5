"""Every comparison with a peer, on equal threads: `benchmarks/run peers [CASE...]`.

It prints a CSV file, and the evidence that both sides did the same job on the error stream.
"""

import os
import sys
import warnings

THREADS = int(os.environ.setdefault("OMP_NUM_THREADS", "2"))  # Libraries read it as they load.

import baseline_cases  # noqa: E402
import boosting_cases  # noqa: E402
import cascade_cases  # noqa: E402
import sparse_cases  # noqa: E402
from timing import machine, row  # noqa: E402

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
unlike = []
row("case", "peer", "seconds", "peer_seconds", "ratio", "peer_extrapolated", "threads", *machine())
for case in sys.argv[1:] or CASES:
    for found in CASES[case](THREADS):
        times = found.seconds, found.peer_seconds, found.peer_seconds / found.seconds
        row(case, found.peer, *times, found.extrapolated, THREADS, *machine().values())
        print(f"{case} against {found.peer}: {found.evidence}", file=sys.stderr)
        unlike += [] if found.comparable else [f"{case} against {found.peer}"]
if unlike:
    sys.exit(f"the two sides did not compute comparable results: {', '.join(unlike)}")
