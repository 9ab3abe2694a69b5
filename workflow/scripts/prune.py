"""Delete from the store what no folder of results was made from."""

from pathlib import Path

from patchsr.store.files import RESULTS, STORE, records
from patchsr.store.running import job

with job(snakemake):
    runs = (run for record in records(RESULTS).values() for run in record["runs"])
    # A job's output, log and benchmark share their stem.
    needed = {Path(file).stem for run in runs for file in run["files"].values()}
    files = (path for path in STORE.rglob("*") if path.is_file())
    unused = [path for path in files if path.stem not in needed and path.suffix != ".key"]
    size = sum(path.stat().st_size for path in unused)
    for path in unused:
        path.unlink()
    print(f"Deleted {len(unused)} files of {size / 1e6:.1f} MB that no run needs.")
