import doctest
import re
import runpy

import nbclient
import nbformat
import pytest
from helpers import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def draws(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return any("image/png" in output.get("data", {}) for output in outputs)


@pytest.mark.parametrize(
    "path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem
)
def test_a_notebook_runs_and_draws(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert all(cell.execution_count for cell in notebook.cells if cell.cell_type == "code")
    assert draws(notebook), "commit notebooks with their outputs"
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
    assert draws(notebook)


def test_the_library_pages_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testfile(str(ROOT / "docs/library.md"), module_relative=False)
    assert tried > failed == 0


@pytest.mark.parametrize("script", ["generate.py", "headlines.py"])
def test_generated_tables_are_up_to_date(script):
    generate = runpy.run_path(str(ROOT / "docs" / script))
    assert generate["generated"]() == generate["PAGE"].read_text(), f"run docs/{script}"


def test_links_lead_somewhere():
    links = [
        page.parent / link
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_reference_judges_each_claim_once():
    rows = (ROOT / "results/reference/claims.csv").read_text().splitlines()
    assert len(set(rows)) == len(rows)
