import pytest

from gardenpath import InputError
from gardenpath.files import refuse_overwrite


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "study/raw").mkdir(parents=True)
    for name in ("study/raw/a.csv", "outside.csv"):
        (tmp_path / name).write_text("rt\n1\n")
    (tmp_path / "link").symlink_to("study/raw")
    (tmp_path / "study/raw/b.csv").symlink_to(tmp_path / "outside.csv")
    (tmp_path / "hard.csv").hardlink_to("study/raw/a.csv")


@pytest.mark.parametrize(
    "output",
    ["study/raw", "study/raw/a.csv", "study/raw/new/b.csv", "link/c.csv", "study/x/../raw/c.csv"]
    + ["study", "outside.csv", "hard.csv"],
)
def test_no_path_leads_an_output_into_an_input(folder, output):
    with pytest.raises(InputError, match="Choose another place"):
        refuse_overwrite(output, [None, "study/raw"])


@pytest.mark.parametrize("output", ["study/raw.csv", "study/raw2/a.csv", "new.csv", None])
def test_an_output_beside_an_input_is_allowed(folder, output):
    assert refuse_overwrite(output, ["study/raw", "a sentence, not a path. " * 50]) is None
