"""./run, with a stand-in for Python that installs nothing."""

import os
import shutil
import subprocess
import sys

from helpers import ROOT

PYTHON = f"""#!/bin/sh
case "$*" in
  *version_info*) echo $VERSION ;;
  *"-m venv"*) mkdir -p "$4/bin"; cp "$0" "$4/bin/python" ;;
  *"-m pip"*) echo installing >> installs; sleep 1 ;;
  *) exec {sys.executable} "$@" ;;
esac
"""


def start(folder, version):
    for name in "run", "requirements.txt", "pyproject.toml":
        if not (folder / name).exists():
            shutil.copy(ROOT / name, folder)
    if not (folder / "python").exists():
        (folder / "python").write_text(PYTHON)
        (folder / "python").chmod(0o755)
    environment = os.environ | {"PYTHON": str(folder / "python"), "VERSION": version}
    return subprocess.Popen(
        ["./run", "true"], cwd=folder, env=environment, stderr=subprocess.PIPE, text=True
    )


def test_two_first_runs_install_once(tmp_path):
    both = [start(tmp_path, "3.12") for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert (tmp_path / "installs").read_text() == "installing\n"


def test_a_python_that_is_too_new_is_refused(tmp_path):
    assert "needs Python 3.11 to 3.14" in start(tmp_path, "3.15").communicate()[1]
    assert not (tmp_path / ".venv").exists()
