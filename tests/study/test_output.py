"""What a study may write, and what may be shared."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import gardenpath as gp

MODEL = "[[models]]\nname = '{}'\nformula = 'rt ~ {}'\n"


def contents(folder, public=False):
    files = [p for p in Path(folder).rglob("*") if p.is_file()]
    return {p: p.read_bytes() for p in files if not (public and "private" in p.parts)}


def test_models_whose_names_look_alike_each_keep_their_files(run_study):
    names = {"a + b": "length", "A * B": "surprisal", "a b random": "position"}
    run_study("".join(MODEL.format(*pair) for pair in names.items()))
    terms = [pd.read_csv(p).get("term") for p in Path("out/tables").glob("*.csv")]
    found = [t.iloc[1] for t in terms if t is not None and len(t) == 2]
    assert sorted(found) == sorted(names.values())


def test_two_studies_of_one_name_have_two_folders(run_study):
    folders = [run_study(name=f"{d}/s.toml", output=None).report.parent.name for d in "abab"]
    assert folders == ["s", "s-2", "s", "s-2"]


@pytest.mark.parametrize("name", ["report.html", "merged.csv", "tables/means.csv"])
def test_a_users_file_is_never_replaced(run_study, name):
    (path := Path("out", name)).parent.mkdir(parents=True)
    path.write_text("mine")
    with pytest.raises(gp.InputError, match="is not from gardenpath"):
        run_study()
    assert path.read_text() == "mine"


def test_an_output_that_was_edited_is_neither_replaced_nor_removed(run_study):
    run_study(MODEL.format("m", "length"))
    Path("out/tables/model-m.tex").write_text("mine")
    run_study()
    assert [p.name for p in Path("out/tables").glob("model*")] == ["model-m.tex"]
    Path("out/methods.txt").write_text("mine")
    with pytest.raises(gp.InputError, match="has been changed"):
        run_study()


@pytest.mark.parametrize("output", ["raw", "raw/report", "link/report"])
def test_nothing_is_written_into_a_folder_of_inputs(run_study, simulated, output):
    Path("raw").mkdir()
    Path("link").symlink_to("raw")
    simulated.to_csv("raw/times.csv", index=False)
    with pytest.raises(gp.InputError, match="input"):
        run_study("reading_times = 'raw'", output=output)
    assert [p.name for p in Path("raw").iterdir()] == ["times.csv"]


def test_a_study_may_write_beside_its_inputs_but_not_over_them(run_study):
    run_study(output=".")
    before = Path("merged.csv").read_bytes()
    with pytest.raises(gp.InputError, match="one of the inputs"):
        run_study("reading_times = 'merged.csv'", output=".")
    assert Path("merged.csv").read_bytes() == before


@pytest.mark.parametrize("while_moving", [False, True])
def test_an_interrupted_run_leaves_the_old_report_whole(run_study, monkeypatch, while_moving):
    run_study(MODEL.format("m", "length"))
    before, replace = contents("out"), Path.replace

    def interrupted(source, target):
        staged = "new" in Path(target).parts
        if Path(target).name == "refit.R" and staged != while_moving and "old" not in source.parts:
            raise KeyboardInterrupt
        return replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        run_study("[cleaning]\nmin_rt = 300")
    changed = {p.name for p, _ in contents("out").items() ^ before.items()}
    assert changed <= {".gardenpath-files.json"}
    assert run_study("[cleaning]\nmin_rt = 300").report.exists()


@pytest.mark.parametrize("listed", [True, False])
def test_a_folder_from_the_first_release_is_reused(run_study, listed):
    run_study(MODEL.format("m", "length"), output=None)
    listing = Path("reports/s/.gardenpath-files.json")
    names = list(json.loads(listing.read_text())["files"])
    listing.unlink()
    Path("reports/s/.gardenpath/written.json").write_text(json.dumps(names))
    if not listed:
        shutil.rmtree("reports/s/.gardenpath")
    Path("reports/s/tables/notes.csv").write_text("mine")
    assert run_study(output=None).report == Path("reports/s/report.html")
    left = {p.name for p in Path("reports/s/tables").glob("*.csv")}
    assert left == {"accounting.csv", "rescaling.csv", "means.csv", "notes.csv"}


def test_restricting_a_study_takes_its_sentences_and_trials_out_of_earlier_runs(run_study):
    run_study()
    run_study("restricted = true")
    public = contents("out", public=True)
    assert not [p for p, data in public.items() if b"stirred" in data or p.suffix == ".parquet"]
    assert b"stirred" in Path("out/private/merged.csv").read_bytes()


def test_a_restricted_report_does_not_list_words_as_levels(run_study):
    with pytest.raises(gp.InputError, match="hold the restricted sentences"):
        run_study("restricted = true\n" + MODEL.format("m", "word"))


@pytest.mark.parametrize("code", ["5f3a9c00e7b1d2004a8c61f{}", "jane{}@example.org"])
def test_only_the_private_folder_names_a_reader(run_study, simulated, code):
    times = pd.concat([simulated, simulated[:30].assign(trial=99)])
    times["subject"] = times["subject"].str[-1].map(code.format)
    times.to_csv("jane-doe.csv", index=False)
    results = run_study("reading_times = 'jane-doe.csv'\n" + MODEL.format("m", "subject"))
    shared = b"".join(contents("out", public=True).values()).decode(errors="ignore") + repr(results)
    assert "more than once" in shared
    assert code.format(2) not in shared
    assert "jane" not in shared
    assert code.format(2) in Path("out/private/readers.csv").read_text()
