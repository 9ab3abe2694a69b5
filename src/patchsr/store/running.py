"""What every script in workflow/scripts runs inside: its log, its threads and its errors."""

import gc
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from patchsr.compute.threads import use_threads
from patchsr.errors import InputError
from patchsr.store.files import STORE, remove_if_damaged


@contextmanager
def job(snakemake: Any) -> Iterator[None]:
    """Run the block on the job's threads. A failure is one line here, and in full in the log."""
    log = Path(snakemake.log[0])
    heading = f"{snakemake.rule}, {snakemake.threads} threads\n{dict(snakemake.params.items())}\n"
    log.write_text(heading, errors="replace")
    try:
        with use_threads(snakemake.threads):
            yield
    except Exception as error:
        log.write_text(heading + traceback.format_exc(), errors="replace")
        stored = (path for path in map(Path, snakemake.input) if path.is_relative_to(STORE))
        for path in stored:
            if path.suffix in (".npz", ".json") and remove_if_damaged(path, read_all=True):
                sys.exit(f"patchsr: {path} was damaged and has been removed; run again")
        if isinstance(error, InputError):
            sys.exit(f"patchsr: {error}")
        raise
    gc.freeze()  # The process ends here, and collecting what its libraries hold takes 0.1 s.
