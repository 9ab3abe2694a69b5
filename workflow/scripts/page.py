"""Write the page of this run's experiments, and of earlier ones that are still up to date."""

from pathlib import Path

from patchsr.errors import InputError
from patchsr.report import page
from patchsr.store.files import RECORD, RESULTS, page_of, records
from patchsr.store.running import job

name, root = snakemake.wildcards.name, Path(snakemake.params.root)
top, folder = RESULTS / name, Path(snakemake.output[0]).parent


def up_to_date(earlier: dict[Path, str]) -> tuple[list[Path], list[str]]:
    """Plan earlier experiments again. Return those with the same key, and the others' names."""
    from patchsr.experiment.request import Request

    request, kept, left_out = Request(root), [], []
    for path, key in sorted(earlier.items()):
        experiment = path.relative_to(top).as_posix()
        try:
            is_current = request.plan(name, experiment).key == key and page.is_whole(path)
        except InputError:
            is_current = False
        kept += [path] * is_current
        left_out += [experiment] * (not is_current)
    return kept, left_out


with job(snakemake):
    shown = [Path(file).parent for file in snakemake.input if Path(file).name == RECORD]
    earlier = {
        Path(path): record["key"]
        for path, record in records(folder).items()
        if Path(path) not in shown
        and top / page_of(Path(path).relative_to(top).as_posix()) == folder
    }
    kept, left_out = up_to_date(earlier) if earlier else ([], [])
    page.write(folder, [*shown, *kept], left_out, root / "results/reference")
