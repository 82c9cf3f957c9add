import os
import shutil
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("GARDENPATH_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the reference data are absent: set GARDENPATH_DATA")
    return folder


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.fixture
def command(tmp_path):
    def run(*arguments, flags=()):
        line = [sys.executable, *flags, "-m", "gardenpath", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture(scope="session")
def r():
    def run(code, folder=None):
        return subprocess.run(["Rscript", "-e", code], cwd=folder, capture_output=True, text=True)

    if (
        not shutil.which("Rscript")
        or run("library(lmerTest); library(emmeans); library(jsonlite)").returncode
    ):
        pytest.skip("R with lmerTest, emmeans and jsonlite is absent")
    return run
