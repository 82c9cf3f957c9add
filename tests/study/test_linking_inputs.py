"""What a linking function is fitted to and scored on, in small files with simulated times."""

import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.predictors.linking import Linking
from gardenpath.reading.simulate import simulate_times
from gardenpath.study import scoreboard
from gardenpath.training.linking import with_mean_times

PAIRS = {
    "object": (
        "While the {} hid the dog | fell | down here.",
        "While the {} hid, the dog | fell | down here.",
    ),
    "clause": (
        "The {} saw the dog | was | down here.",
        "The {} saw that the dog | was | down here.",
    ),
}
STUDY = """
[scoreboard]
language_model = false
pairs = "pairs.csv"
corpora = [{ name = "text", stimuli = "text.csv", reading_times = "times.csv" }]
contrasts = [{ levels = ["hard","easy"], stimuli = "items.csv", group = "kind" }]

[scoreboard.benchmark]
stimuli = "items.csv"
observed = "effects.csv"
levels = ["hard", "easy"]
group = "kind"
"""


@pytest.fixture(scope="module")
def folder(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linking")
    text = pd.DataFrame({"sentence": (root / "stimuli/plain.txt").read_text().splitlines()[:20]})
    items = pd.DataFrame(
        {
            "item": noun,
            "kind": kind,
            "condition": condition,
            "sentence": sentence.format(noun),
            "regions": "start | critical | end",
            "critical_position": len(sentence.split("|")[0].split()) + 1,
        }
        for noun in ("cook", "girl")
        for kind, pair in PAIRS.items()
        for condition, sentence in zip(("hard", "easy"), pair, strict=True)
    )
    effects = items[["item", "kind"]].drop_duplicates().assign(offset=0, human_ms=[90, 40, 70, 30])
    tables = {
        "text": text,
        "times": simulate_times(gp.predict(text), 4, seed=1),
        "items": items,
        "apart": items.assign(item=range(len(items))),
        "effects": effects,
        "one-kind": effects[effects["kind"] == "object"],
        "pairs": items.replace({"hard": "ungrammatical", "easy": "grammatical"}),
    }
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return folder


def run(folder, study):
    (folder / "study.toml").write_text(study)
    return gp.run(folder / "study.toml", output=folder / "out")


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"pairs.csv"', '"items.csv"', "scoreboard.pairs: Unknown condition 'ungrammatical'"),
        ('"pairs.csv"', '"text.csv"', "scoreboard.pairs: Unknown column 'kind'"),
        ('"pairs.csv"', '"lost.csv"', "no file"),
        ('"effects.csv"', '"one-kind.csv"', "benchmark: .* each kind .* only 'object'"),
        ('["hard", "easy"]', '["hard", "eazy"]', "benchmark: .* Did you mean 'easy'"),
        ('["hard","easy"]', '["hard","hard"]', "contrasts.1: Both levels"),
        ('"kind" }]', '"knd" }]', "contrasts.1: .* Did you mean 'kind'"),
        ('"kind" }]', '"condition" }]', "contrasts.1: Item cook has two hard sentences"),
        ('"items.csv", group', '"apart.csv", group', "contrasts.1: No item has values as both"),
        ('"kind" }]', '"kind", region = "crit" }]', "contrasts.1: .* Did you mean 'critical'"),
        ('"times.csv" }', '"times.csv", where = { itme = 1 } }', "corpora.1: .* 'item'"),
        ('"text.csv"', '"items.csv"', "corpora.1: .* two different sentences"),
        ("[{ name", '[{ name = "text", stimuli = "a", reading_times = "b" }, { name', "same name"),
        ("[scoreboard]", "[cleaning]\nmax_rt = 900\n[scoreboard]", "no use of 'cleaning'"),
    ],
)
def test_a_scoreboards_fault_is_named_with_its_place(folder, right, wrong, message):
    assert STUDY.count(right) == 1
    with pytest.raises(gp.InputError, match=message):
        run(folder, STUDY.replace(right, wrong))


def test_groups_may_share_items_and_unchosen_words_still_spill_over(folder, monkeypatch):
    # A word's time is the length of the word two before it: "the" or "dog", in every version.
    lengths, seen = Linking(0, ("length",), np.zeros(1), np.array([[0.0, 0, 1]])), []

    def held_out(table, *others):
        seen.append(table.dropna())
        return gp.held_out(table, *others)

    monkeypatch.setattr(scoreboard.Board, "fitted", lambda *_: lengths)
    monkeypatch.setattr(scoreboard, "held_out", held_out)
    monkeypatch.setattr("gardenpath.study.run.write_report", lambda *_: None)
    study = STUDY.replace('"times.csv" }', '"times.csv", where = { position = ["3", "5", "6"] } }')
    assert run(folder, study).tables["contrasts"].to_numpy().tolist() == [
        ["object", 0, 2],
        ["clause", 0, 2],
    ]
    text = gp.predict(folder / "text.csv", predictors="length")
    expected = text["length"].shift(2)[text["position"].isin([3, 5, 6])]
    assert seen[0]["predicted_ms"].tolist() == expected.tolist()


WORDS = pd.DataFrame(
    {"item": 1, "condition": list("aabb"), "position": [1, 2] * 2, "word": ["Owls", "hoot."] * 2}
)
TIMES = WORDS.iloc[[3, 3, 0]].assign(subject=[1, 2, 3], rt=[300, 400, 250]).reset_index(drop=True)


def test_a_words_time_is_the_mean_of_its_readers():
    means = with_mean_times(WORDS, TIMES)["mean_rt"]
    assert means.fillna(0).tolist() == [250, 0, 0, 350]


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (TIMES.assign(word="Frogs"), "is 'Frogs', but 'hoot.' in the stimuli"),
        (TIMES.assign(position=1, word="Owls hoot."), "is 'Owls hoot.', but 'Owls'"),
        (TIMES.drop(columns="condition"), "needs a column 'condition'"),
        (TIMES.assign(item=2), "item 2 .b. is not in the stimuli"),
        (TIMES.rename(columns={"rt": "first_pass"}), "rt=first_pass"),
    ],
)
def test_times_of_other_words_are_not_fitted(times, message):
    with pytest.raises(gp.InputError, match=message):
        with_mean_times(WORDS, times)


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        ('levels = ["hard", "hard"]', "Both levels"),
        ('levels = ["hard", "easy"]\ngroup = "knd"', "Did you mean 'kind'"),
        ('levels = ["object", "clause"]\ncontrast = "kind"', "no item has times"),
    ],
)
def test_effects_that_compare_nothing_are_refused(folder, effects, message):
    with pytest.raises(gp.InputError, match=message):
        run(folder, f'data = {{ stimuli = "apart.csv", simulate = 4 }}\n[effects]\n{effects}')


def test_an_items_effect_is_its_first_level_less_its_second(folder, monkeypatch):
    monkeypatch.setattr("gardenpath.study.run.write_report", lambda *_: None)
    items = pd.read_csv(folder / "items.csv").query("kind == 'object'")
    items.assign(comma=[0.0, 1.0] * 2).to_csv(folder / "coded.csv", index=False)
    times = simulate_times(gp.predict(folder / "coded.csv"), 4, seed=1)
    times["rt"] = np.where(times["condition"] == "hard", 450, 400)
    times.to_csv(folder / "coded-times.csv", index=False)
    study = """
        data = { stimuli = "coded.csv", reading_times = "coded-times.csv" }
        analysis.predictors = []
        effects = { contrast = "comma", levels = ["0", "1"], region = "end" }
    """
    assert run(folder, study).tables["effects-by-item"]["observed_ms"].tolist() == [100, 100]
