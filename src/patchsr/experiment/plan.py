"""One folder of results: the record of its runs, and the files that are drawn from it."""

import collections
import re
from typing import Any

from patchsr.errors import InputError, suggestion
from patchsr.experiment.jobs import Jobs
from patchsr.experiment.overrides import Choices, describe
from patchsr.experiment.runs import Experiment, Run
from patchsr.parameters import active, defaults
from patchsr.store.keys import code_key, digest, versions

RULES: tuple[str, ...] = "tables", "comparison_figure", "sweep_plot", "time_plot"
RULES += "paper_fig2", "paper_fig3", "paper_fig4", "dual_inside", "face_curves"
"""Those of workflow/rules/report.smk that draw tables and figures."""
_ANY_SHAPE = "beyond", "benchmark"
"""The reports that can hold a sweep."""


class Plan:
    """The runs of one experiment, or of several that are joined. The first decides the look."""

    def __init__(self, members: list[Experiment], title: str, given: Choices, jobs: Jobs) -> None:
        self.members, self._jobs, self._shown = members, jobs, members[0].shown
        self._metrics = list(
            dict.fromkeys(["psnr", *(n for m in members for n in m.shown.metrics)])
        )
        self._runs = [run for member in members for run in member.runs]
        runs = list({repr(run): run for run in map(self._describe, self._runs)}.values())
        self._check_crops()
        repeats = collections.Counter((run["label"], run["dataset"]) for run in runs)
        is_swept = max(repeats.values()) > 1
        settings = {
            (run["label"], run["dataset"], repr(run["settings"] | {"seed": 0})) for run in runs
        }
        # The face table can hold several seeds.
        fits = len(settings) == len(repeats) if self._shown.report == "faces" else not is_swept
        self.used = set().union(*(member.used for member in members))
        self.record: dict[str, Any] = {
            "title": title,
            "note": self._shown.note,
            "report": self._shown.report if fits or self._shown.report in _ANY_SHAPE else "plain",
            "metrics": [m for m in self._metrics if any(m in e.shown.metrics for e in members)],
            "published": self._shown.published,
            "crops": [vars(crop) for crop in self._shown.crops],
            "swept": list(dict.fromkeys(key for member in members for key in member.sweep)),
            "overrides": describe({key: given[key] for key in given if key in self.used}),
            "choices": given,
            "config": [member.config for member in members],
            "runs": runs,
        }
        self.rules = self._rules(is_swept)
        self.key = digest([self.record, [code_key(jobs.scripts / f"{r}.py") for r in self.rules]])
        scripts = (jobs.scripts / f"{rule}.py" for rule in ("fetch", "infer", "score"))
        code = sorted({type(run.method).__module__ for run in self._runs})
        data = {(run.test, run.protocol.test_every) for run in self._runs}
        data |= {(r.protocol.train, r.protocol.train_every) for r in self._runs if r.method.learns}
        hashes = {(entry.file, entry.sha256) for some in data for entry in jobs.entries(*some)}
        self.record |= {
            "key": self.key,
            "versions": versions(*scripts, *code),
            "hashes": sorted(hashes),
        }

    def _describe(self, run: Run) -> dict[str, Any]:
        labels, protocol = self._shown.labels or {}, run.protocol
        usual = defaults(type(run.method))
        return {
            "label": run.label,
            "title": labels.get(run.label, run.title),
            "method": run.method.name,
            "changed": {k: v for k, v in active(run.method).items() if v != usual[k]},
            "dataset": run.test,
            "seen": run.test in protocol.seen,
            "test": self._data(run.test),
            "train": self._data(protocol.train) if run.method.learns else None,
            "settings": run.settings,
            "files": self._jobs.of(run, self._metrics),
        }

    def _data(self, name: str) -> dict[str, str]:
        dataset = self._jobs.dataset(name)
        title = (self._shown.labels or {}).get(name) or dataset.title or name
        return {"title": title, "terms": dataset.terms, "content": self._jobs.content(name)}

    def _check_crops(self) -> None:
        for crop in self._shown.crops:
            tests = {
                (run.test, run.protocol.test_every)
                for run in self._runs
                if crop.dataset in (None, run.test) and crop.scale in (None, run.observed.scale)
            }
            names = [entry.name for test in sorted(tests) for entry in self._jobs.entries(*test)]
            image = re.sub(r"/\d+-\d+$", "", crop.image)  # A tile is named after its place.
            if image not in {*names, *(name.rpartition(".")[0] for name in names)}:
                hint = suggestion(image, names[:200]) or " at that dataset and scale"
                raise InputError(f"crops: no test image is called {crop.image!r}{hint}")

    def _rules(self, is_swept: bool) -> list[str]:
        report, methods = self.record["report"], {run["method"] for run in self.record["runs"]}
        boosts = bool(methods & {"adaboost", "adaboost-literal"})
        applies = {
            "sweep_plot": report not in _ANY_SHAPE and (is_swept or bool(self.record["swept"])),
            "time_plot": report in _ANY_SHAPE,
            "paper_fig2": report == "faces" and boosts,
            "paper_fig3": report == "table1" or (report == "faces" and boosts),
            "paper_fig4": report == "table1",
            "dual_inside": report == "table1" and "dual" in methods,
            "face_curves": report == "faces" and boosts,
        }
        return [rule for rule in RULES if applies.get(rule, True)]
