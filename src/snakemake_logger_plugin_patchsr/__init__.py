"""`--logger patchsr`: progress in a few lines, and the tables at the end.

Snakemake's own account is in .snakemake/log, and on the console with --verbose, -p or --dry-run.
"""

import json
import logging
import re
import sys
import time
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

_SECONDS_BETWEEN_LINES = 30


class LogHandler(LogHandlerBase):
    """On a terminal one line is rewritten. Elsewhere there is one for each tenth of the jobs."""

    writes_to_stream = True
    writes_to_file = has_filter = has_formatter = needs_rulegraph = False

    def __post_init__(self) -> None:
        settings = self.common_settings
        self._in_full = settings.dryrun or settings.verbose or settings.printshellcmds
        self._stream = sys.stdout if settings.stdout else sys.stderr
        self._running: dict[int, str] = {}
        self._pages: dict[str, list[str]] = {}
        self._done = self._total = 0
        self._last_line = -1, 0.0
        self._bar: Any = None
        self._has_begun = self._has_succeeded = False

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        event = fields.get("event")
        if "summaries" in fields:
            self._pages.setdefault(record.getMessage(), []).extend(fields["summaries"])
            return
        if event == LogEvent.PROGRESS:
            self._done, self._total = fields["done"], fields["total"]
            self._has_succeeded = self._done == self._total
        elif record.getMessage().startswith("Nothing to be done"):
            self._has_succeeded = True

        if record.levelno >= logging.WARNING:
            self._write(self._shortened(record))
        elif self._in_full:
            self._write(self.format(record))
        elif event == LogEvent.RUN_INFO:
            self._has_begun, self._total = True, fields.get("stats", {}).get("total", 0)
        elif event == LogEvent.JOB_INFO:
            self._running[fields["jobid"]] = fields["rule_msg"] or fields["rule_name"]
            self._show_progress()
        elif event == LogEvent.JOB_FINISHED:
            self._running.pop(fields["job_id"], None)
        elif event == LogEvent.PROGRESS and self._bar:
            self._show_progress()
        elif event is None and not self._has_begun:
            self._write(self.format(record))

    def close(self) -> None:
        if self._bar:
            self._bar.close()
        pages, self._pages = self._pages, {}
        if self._has_succeeded and not self.common_settings.dryrun:
            for file in dict.fromkeys(file for files in pages.values() for file in files):
                try:
                    print(f"\n{json.loads(Path(file).read_bytes())['text']}")
                except (OSError, ValueError):
                    print(f"\n{file} is damaged; delete it and run again")
            print("", *pages, sep="\n", flush=True) if pages else None
        super().close()

    def _shortened(self, record: logging.LogRecord) -> str:
        """A refusal without its traceback. A script that fails has given its own reason."""
        text, fields = self.format(record), vars(record)
        if self.common_settings.verbose:
            return text
        if refusals := re.findall(r"^\s*InputError: (.*)", text, re.MULTILINE):
            return f"patchsr: {refusals[0]}"
        if fields.get("event") == LogEvent.JOB_ERROR and not fields.get("aux"):
            job = self._running.pop(fields["jobid"], fields["rule_name"])
            return f"{job} failed; see {', '.join(fields['log'])}"
        return "" if "CalledProcessError" in text else text

    def _show_progress(self) -> None:
        jobs = ", ".join(list(self._running.values())[-3:])
        if self._stream.isatty():
            from tqdm import tqdm

            form = "{n}/{total} |{bar:20}| {elapsed} {desc}"
            self._bar = self._bar or tqdm(
                total=self._total,
                file=self._stream,
                leave=False,
                bar_format=form,
                dynamic_ncols=True,
            )
            self._bar.n = self._done
            self._bar.set_description_str(jobs)
            return
        tenth, now = 10 * self._done // max(self._total, 1), time.monotonic()
        if tenth > self._last_line[0] or now > self._last_line[1] + _SECONDS_BETWEEN_LINES:
            self._last_line = tenth, now
            self._write(f"[{self._done}/{self._total}] {jobs}")

    def _write(self, text: str) -> None:
        if text and text != "None":
            (self._bar.write if self._bar else print)(text, file=self._stream)
