import io
import json

import pandas as pd
import pytest

TIMES = "subject,x,rt\n" + "".join(
    f"{s},{x},{300 + 17 * s + 20 * x + (s * x * 7) % 11}\n" for s in range(6) for x in range(4)
)


def imported(done):
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_no_heavy_library(command):
    done = command("--help", flags=["-X", "importtime"])
    assert "predict" in done.stdout
    assert not imported(done) & {"numpy", "pandas", "torch"}


def test_surprisal_goes_to_standard_output_without_torch(command, write):
    done = command(
        "predict",
        write("s.txt", "The dog barked.\n\nNA is a word.\n"),
        "--predictors",
        "surprisal",
        flags=["-X", "importtime"],
    )
    table = pd.read_csv(io.StringIO(done.stdout), keep_default_na=False)
    assert table.columns.tolist() == [
        "item",
        "condition",
        "position",
        "word",
        "region",
        "length",
        "log_frequency",
        "surprisal",
    ]
    assert table[["item", "word"]].iloc[3].tolist() == [2, "NA"]
    assert "torch" not in imported(done)


def test_fit_prints_json_without_torch(command, write):
    done = command(
        "fit",
        write("t.csv", TIMES),
        "rt ~ x + (1 | subject)",
        "--json",
        "--anova",
        "--against",
        "rt ~ (1 | subject)",
        flags=["-X", "importtime"],
    )
    found = json.loads(done.stdout)
    assert (found["n"], found["converged"], found["fixed"][1]["term"]) == (24, True, "x")
    assert found["comparison"][1]["df"] == 1
    assert "torch" not in imported(done)


def test_explain_shows_the_flip_and_draws_it(command, tmp_path):
    done = command("explain", "The [b]horse raced past the barn fell.", "--plot", "p.svg")
    assert "[b]horse" in done.stdout
    assert [line.split()[0] for line in done.stdout.splitlines() if "flip" in line][-1] == "fell."
    assert (tmp_path / "p.svg").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "gone.csv"], "gone.csv: no such file"),
        (["predict", "t.csv"], "no column 'sentence'"),
        (["explain", " "], "empty"),
        (["fit", "t.csv", "rt ~ y + (1 | subject)"], "'y', which is not a column"),
        (["read", "t.csv", "-o", "t.csv"], "one of the inputs"),
        (["read", "t.csv", "-o", "t.docx"], "output format"),
        (["predict", "t.csv", "--weights", "syntax"], "NAME=NUMBER"),
    ],
)
def test_bad_input_exits_with_2_and_one_line(command, write, arguments, message):
    path = write("t.csv", TIMES)
    done = command(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr
    assert path.read_text() == TIMES
