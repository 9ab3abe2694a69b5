"""The job that writes index.html: one offline page for all the studies under a name."""

import base64
import json
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from patchsr.experiment.folders import refilling
from patchsr.experiment.store import Job
from patchsr.report.claims import Claim
from patchsr.report.formats import to_csv, to_markdown

_ORDER = "table1", "faces", "beyond"
_IDENTITY = ["dataset", "image", "scale", "method"]


def run(job: Job) -> None:
    """Write index.html and the claims as tables; for the demo, also one psnr.csv of everything."""
    top, reference = Path(job.settings["folder"]), Path(job.settings["root"], "results/reference")
    names = [Path(folder).relative_to(top).as_posix() for folder in job.inputs]
    names.sort(key=lambda name: ([*_ORDER, name.split("/")[0]].index(name.split("/")[0]), name))
    studies: list[dict[str, Any]] = []
    for name in names:
        study = json.loads((top / name / "summary.json").read_text())
        distance = (
            ""
            if study["stand_in"]
            else distance_from(reference / name / "psnr.csv", top / name / "psnr.csv")
        )
        studies.append(study | {"name": name, "distance": distance})
        if distance:
            print(f"{name}: {distance}")
    claims = [Claim(*claim) for study in studies for claim in study["claims"]]

    def embed(study: dict[str, Any], file: str) -> str:
        return (
            "data:image/png;base64,"
            + base64.b64encode((top / study["name"] / file).read_bytes()).decode()
        )

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("page.html").render(
        name=job.settings["name"], studies=studies, claims=claims, embed=embed
    )
    caption = (
        "Demo on stand-in images. " * any(study["stand_in"] for study in studies)
        + "The claims, judged from this run. Brackets hold paired 95% intervals."
    )
    texts = {
        "index.html": page,
        "claims.csv": to_csv(pd.DataFrame(claims, columns=Claim._fields, dtype=str)),
        "claims.md": to_markdown(
            caption,
            [["Claim", "Published", "Ours", "Verdict"], *(list(claim[:4]) for claim in claims)],
        ),
    }
    if job.settings["combined"]:
        texts["psnr.csv"] = pd.concat(
            _read(top / name / "psnr.csv").assign(study=name) for name in names
        ).to_csv(index=False)
    with refilling(Path(job.output)) as folder:
        for file, text in texts.items():
            (folder / file).write_text(text, encoding="utf-8", errors="replace")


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
