"""index.html: one offline page for the experiments under a name."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from PIL import Image

from patchsr.report.claims import Claim
from patchsr.report.formats import Table, to_csv, to_markdown
from patchsr.storage import write_text
from patchsr.store.files import RECORD

_ORDER = "table1", "faces", "beyond"
_IDENTITY = ["dataset", "image", "scale", "method"]


def write(folder: Path, shown: Sequence[Path], left_out: list[str], reference: Path) -> None:
    """Write index.html, the claims as tables, and one psnr.csv of the folders that are shown."""
    shown = sorted(shown, key=_place)
    studies = [_study(path, reference) for path in shown]
    # An ablation that repeats a paper's run also repeats its verdicts.
    claims = list(dict.fromkeys(Claim(*claim) for study in studies for claim in study["claims"]))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html").render(
        name=folder.parts[1], studies=studies, claims=claims, left_out=left_out
    )
    notes = dict.fromkeys(study["note"] for study in studies)
    caption = " ".join(
        [
            *filter(None, notes),
            "The claims, judged from this run. Brackets hold paired 95% intervals.",
        ]
    )
    verdicts = Table(
        caption, [["Claim", "Published", "Ours", "Verdict"]], [list(c[:4]) for c in claims]
    )
    scores = (
        _read(path / "psnr.csv").assign(study=path.relative_to(folder).as_posix()) for path in shown
    )
    write_text(folder / "index.html", page)
    write_text(folder / "claims.md", to_markdown(verdicts))
    write_text(
        folder / "claims.csv", to_csv(pd.DataFrame(claims, columns=Claim._fields, dtype=str))
    )
    write_text(folder / "psnr.csv", pd.concat(scores).to_csv(index=False))


def is_whole(folder: Path) -> bool:
    """Whether an earlier experiment still has all that the page shows of it."""
    try:
        _study(folder, folder / "no reference")
    except (OSError, ValueError, KeyError):
        return False
    return (folder / "psnr.csv").exists()


def _place(folder: Path) -> tuple[int, Path]:
    """The papers come first, and a study stays with the one in whose folder it lies."""
    ranks = (_ORDER.index(part) for part in folder.parts[2:] if part in _ORDER)
    return next(ranks, len(_ORDER)), folder


def _study(folder: Path, reference: Path) -> dict[str, Any]:
    record, summary = (
        json.loads((folder / file).read_bytes()) for file in (RECORD, "summary.json")
    )
    name = Path(*folder.parts[2:]).as_posix()
    pictures = {Path(f).stem: _picture(folder / f) for f in record["files"] if f.endswith(".png")}
    distance = distance_from(reference / name / "psnr.csv", folder / "psnr.csv")
    if distance:
        print(f"{name}: {distance}")
    return record | summary | {"name": name, "pictures": pictures, "distance": distance}


def _picture(path: Path) -> dict[str, Any]:
    uri = f"data:image/png;base64,{base64.b64encode(path.read_bytes()).decode()}"
    with Image.open(path) as image:
        texts = {"caption": image.info["Description"], "title": image.info.get("Title")}
        return {"uri": uri, "width": image.width, **texts}


def _read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def distance_from(reference: Path, ours: Path) -> str:
    """Say how far one psnr.csv is from the committed one, over the rows that both have."""
    if not reference.exists():
        return ""
    pairs = _read(ours).merge(_read(reference), on=_IDENTITY)
    if pairs.empty:
        return "No row is also in the reference run."
    gaps = (pairs["psnr_x"].astype(float) - pairs["psnr_y"].astype(float)).abs().fillna(0)
    worst = pairs.loc[gaps.idxmax()]
    where = f" ({worst['method']}, {worst['image']})" if gaps.max() >= 5e-4 else ""
    return (
        f"Over {len(pairs)} rows, PSNR differs from the reference run by {gaps.mean():.3f} dB on "
        f"average and {gaps.max():.3f} dB at most{where}."
    )
