import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.raw import read_experiment

PERSONAL = [
    ["5f3a9c00e7b1d2004a8c61f0", "60aa9c00e7b1d2004a8c6bcd"],
    ["A1B2C3D4E5F6G7", "AXQ3KT8ZLM2PWD"],
    ["a@b.org", "c1@d.org"],
    ["0cc175b9c0f1b6a831c399e269772661", "92eb5ffee6ae2fec3ad71c777531578f"],
    ["10.0.0.1", "10.0.0.2"],
    ["Jane Doe", "roe_1990"],
]


def session(seed, items=(1, 2), **columns):
    rows = pd.MultiIndex.from_product([items, range(1, 7)], names=["item", "position"]).to_frame()
    times = np.random.default_rng(seed).integers(200, 900, len(rows))
    return rows.reset_index(drop=True).assign(rt=times, **columns)


@pytest.fixture
def save(tmp_path):
    def save(name, table):
        (path := tmp_path / "raw" / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_parquet(path) if name.endswith("parquet") else table.to_csv(path, index=False)
        return tmp_path / "raw"

    return save


@pytest.mark.parametrize("ids", PERSONAL)
@pytest.mark.parametrize("place", ["subject", "participant", "workerId", "email", "file name"])
def test_an_id_tells_readers_apart_and_is_only_in_the_key(save, ids, place):
    for seed, who in enumerate(ids):
        if place == "file name":
            folder = save(f"{who}.csv", session(seed))
        else:
            folder = save(f"{seed}.csv", session(seed, **{place: who}))
    found = read_experiment(folder)
    assert found.times["subject"].unique().tolist() == ["s001", "s002"]
    shared = found.times.to_csv() + str(found.notes)
    for seed, who in enumerate(ids):
        assert who not in shared
        (name,) = found.key["subject"][found.key.astype(str).sum(axis=1).str.contains(who)]
        assert found.times.query("subject == @name")["rt"].tolist() == session(seed)["rt"].tolist()


@pytest.mark.parametrize("ids", [*PERSONAL[:-1], ["Ada", "Bo Li", "Cy", "Dee", "Eve Ng", "Flo"]])
def test_an_id_is_known_in_a_column_of_any_name(ids):
    table = pd.concat(
        session(n, subject=n, age=20 + n, hand="left", x=who) for n, who in enumerate(ids)
    )
    assert gp.read(table).columns.tolist() == ["subject", "item", "position", "rt", "age", "hand"]
    assert gp.read(table, keep=["x"])["x"].tolist() == table["x"].tolist()


@pytest.mark.parametrize("codes", [[7, 12], ["p01", "P2b"], ["A", "B"], ["subject_1", "listA-03"]])
def test_a_labs_own_numbering_stays(codes):
    table = pd.concat(session(seed, subject=code) for seed, code in enumerate(codes))
    assert gp.read(table)["subject"].unique().tolist() == codes


def test_ids_under_any_name_tell_readers_apart_if_nothing_else_does():
    table = pd.concat(session(seed, who=who) for seed, who in enumerate(PERSONAL[0]))
    assert gp.read(table)["subject"].tolist() == ["s001"] * 12 + ["s002"] * 12


def test_a_new_name_is_never_another_readers_code():
    table = pd.concat([session(0, subject="jane"), session(1, subject="s001")])
    assert gp.read(table)["subject"].unique().tolist() == ["s002", "s001"]
    assert gp.read(table, keep=["subject"])["subject"].unique().tolist() == ["jane", "s001"]


@pytest.mark.parametrize("coded", [{}, {"subject": 1}])
def test_two_lists_that_both_count_from_one_keep_their_readers_apart(save, coded):
    save("listA/1.csv", session(0, **coded))
    found = read_experiment(save("listB/1.csv", session(1, items=(3, 4), **coded)))
    assert found.times["subject"].unique().tolist() == ["1", "1-2"]
    assert "in subfolders" in found.notes[0] and "several sessions" in found.notes[1]


def test_one_readers_blocks_in_two_tables_are_one_reader(save):
    save("block1.csv", session(0, subject=1))
    found = read_experiment(save("block2.csv", session(1, items=(3, 4), subject=1)))
    assert found.times["subject"].unique().tolist() == [1]
    assert "each is one reader" in found.notes[0]


@pytest.mark.parametrize("coded", [{}, {"subject": 1}])
def test_the_same_times_in_two_formats_are_refused(save, coded):
    save("a.csv", session(0, **coded))
    with pytest.raises(gp.InputError, match=r"a.csv and .*b.parquet hold the same reader"):
        gp.read(save("old/b.parquet", session(0, **coded)[::-1]))


def test_a_file_that_is_named_twice_is_read_once(save):
    folder = save("a.csv", session(0))
    assert len(gp.read([folder, folder / "../raw/a.csv"])) == 12


def test_results_that_were_sent_twice_count_once(write):
    trials = session(0, trial_type="x", word="w").assign(trial_index=range(12))
    found = read_experiment(write("r.json", trials.to_json(orient="records") * 2))
    assert len(found.times) == 12 and "sent twice" in found.notes[0]


def test_a_file_without_times_is_not_passed_over(save):
    save("1.csv", session(0))
    with pytest.raises(gp.InputError, match="2.csv: no word has a reading time"):
        gp.read(save("2.csv", session(1).rename(columns={"rt": "time"})))


def test_a_bad_value_among_many_files_is_named_by_its_own_file_and_line(save):
    save("1.csv", session(0))
    with pytest.raises(gp.InputError, match="2.csv, line 2: rt is 'slow'"):
        gp.read(save("2.csv", session(1).assign(rt="slow")))


def test_read_puts_the_key_in_private_and_nothing_in_its_input(save, command, tmp_path):
    save("a.csv", session(0, subject="jane@example.org"))
    assert "in the input raw" in command("read", "raw", "-o", "raw/tidy.csv").stderr
    done = command("read", "raw", "-o", "out/tidy.csv")
    assert "jane" not in done.stderr + (tmp_path / "out/tidy.csv").read_text()
    key = pd.read_csv(tmp_path / "out/private/tidy-readers.csv")
    assert key.to_numpy().tolist() == [["s001", "raw/a.csv", "jane@example.org"]]


@pytest.mark.parametrize("coded", [{}, {"subject": 1}])
@pytest.mark.parametrize("part", ["item <= 3", "position > 1"])
def test_a_backup_or_a_cleaned_copy_does_not_double_a_reader(save, coded, part):
    whole = session(0, items=range(1, 13), **coded)
    save("1.csv", whole)
    with pytest.raises(gp.InputError, match="same reader's times, at least in part"):
        gp.read(save("old/1.csv", whole.query(part)))


def test_two_people_under_one_code_of_a_table_are_pointed_out():
    table = pd.concat([session(0, subject=1), session(1, subject=1)]).eval("trial = item")
    assert "share a code" in read_experiment(table).notes[0]
    assert not read_experiment(table.assign(trial=np.arange(24) // 6)).notes


@pytest.mark.parametrize(
    ("ids", "form"),
    [
        (PERSONAL[0], "https://lab.example/?id%3D{who}"),
        (PERSONAL[1][1:] * 2, "{who} came late"),
        (PERSONAL[3], "{who}_{item}"),
        (PERSONAL[5], "audio/{who}_{item}.wav"),
        (PERSONAL[5], "{item}-{who}"),
        (["2001:db8::1", "2001:db8::2"], "{who}"),
    ],
)
def test_an_id_is_known_inside_a_longer_cell(ids, form):
    table = pd.concat(session(n, subject=n) for n in range(2))
    cells = [form.format(who=ids[n], item=item) for n, item in table[["subject", "item"]].values]
    own = {
        "stamp": "2024-05-0" + table["subject"].astype(str) + "T10:0" + table["item"].astype(str),
        "run": "p" + table["subject"].astype(str) + "_" + table["item"].astype(str),
        "label": "AMBIGUOUSNP1" + table["item"].astype(str),
    }
    found = gp.read(table.assign(x=cells, **own))
    assert found.columns.tolist() == ["subject", "item", "position", "rt", *own]


def test_a_personal_file_name_is_known_in_a_path(save):
    for n, name in enumerate(["Jane Doe.csv", "Rick Roe.csv"]):
        folder = save(name, session(n, subject=n, src=f"C:\\lab\\{name}"))
    assert "src" not in gp.read(folder)


def test_initials_are_no_numbering():
    codes = ["JS1990", "am04", "BL22", "pp1", "pp2"]
    table = pd.concat(session(seed, subject=code) for seed, code in enumerate(codes))
    assert gp.read(table)["subject"].unique().tolist() == ["s001", "s002", "s003", "pp1", "pp2"]
