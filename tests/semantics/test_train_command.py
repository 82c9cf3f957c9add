import pytest
from typer.testing import CliRunner

from gardenpath import InputError
from gardenpath.cli.train import train


@pytest.mark.parametrize(
    "command",
    [
        "grammar mine/a.csv",
        "lexicon --cache mine",
        "roles mine/a.csv",
        "plausibility mine",
        "modifiers --treebank mine",
        "linking mine/a.csv other.csv",
        "linking other.csv other.csv --effects other.csv mine/a.csv",
    ],
)
def test_no_model_is_written_over_what_it_learns_from(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/a.csv").write_text("rt\n1\n")
    with pytest.raises(InputError, match="Choose another place"):
        CliRunner().invoke(train, [*command.split(), "-o", "mine"], catch_exceptions=False)
