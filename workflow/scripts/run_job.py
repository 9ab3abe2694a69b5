"""Run one planned job: `run_job.py KEY THREADS`."""

import importlib
import json
import os
import resource
import sys
import time

from patchsr.errors import InputError
from patchsr.experiment.store import read_job, usage_file

key, threads = sys.argv[1:]
# Our threads call BLAS themselves, so it gets none of its own. This must precede NumPy's import.
os.environ.update(OMP_NUM_THREADS=threads, OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
job, start = read_job(key), time.perf_counter()
try:
    importlib.import_module(job.module).run(job)
except InputError as error:
    sys.exit(f"patchsr: {error}")

peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
    2**20 if sys.platform == "darwin" else 2**10
)
usage = {
    "seconds": round(time.perf_counter() - start, 2),
    "megabytes": round(peak),
    "threads": int(threads),
}
usage_file(key).parent.mkdir(exist_ok=True)
usage_file(key).write_text(json.dumps(usage))
print(f"{key}: {usage['seconds']} s, {usage['megabytes']} MB")
