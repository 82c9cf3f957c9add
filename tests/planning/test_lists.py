import json
from itertools import groupby

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gardenpath as gp
from gardenpath.planning.order import shortest_run, shuffled


def stimuli(items=16, conditions="abcd", first=1):
    rows = [
        (item, name, f"Owl {item} / hoots, in {name}.")
        for item in range(first, first + items)
        for name in conditions
    ]
    return pd.DataFrame(rows, columns=["item", "condition", "sentence"])


def fillers(count):
    return [f"It rained {number} times." for number in range(count)]


def longest(values, ignored=None):
    return max(len(list(run)) for value, run in groupby(values) if value != ignored)


@given(st.integers(1, 6), st.integers(2, 4), st.integers(0, 30), st.integers(0, 99))
def test_lists_are_a_latin_square_within_the_limits_on_runs(rounds, count, spare, seed):
    table = stimuli(rounds * count, "abcd"[:count])
    extra = rounds * count // 2 + 2 + spare
    found = gp.lists(table, fillers(extra), seed=seed)
    items = found[found["condition"] != "filler"]
    assert sorted(items["sentence"]) == sorted(table["sentence"])
    assert (pd.crosstab(items["list"], items["condition"]) == rounds).all(axis=None)
    for _, rows in found.groupby("list"):
        assert rows["item"].is_unique
        assert rows["trial"].tolist() == list(range(1, rounds * count + extra + 1))
        is_item = rows["condition"] != "filler"
        assert longest(is_item, ignored=False) <= 2 and not is_item[:2].any()
        assert longest(rows["condition"][is_item]) <= 2


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.integers(0, 99))
def test_the_tightest_limit_that_can_be_kept_is_kept(counts, seed):
    labels = np.repeat(range(len(counts)), counts).tolist()
    limit = shortest_run(max(counts), sum(counts) - max(counts))
    order = shuffled(labels, dict.fromkeys(labels, limit), np.random.default_rng(seed))
    assert sorted(order) == labels and longest(order) <= limit


def test_a_seed_fixes_the_order():
    one, same, other = (gp.lists(stimuli(), fillers(20), seed=seed) for seed in (1, 1, 2))
    assert one.equals(same) and not one.equals(other)


def test_a_factor_between_items_is_not_confounded_with_the_list():
    table = stimuli(8, "ab")
    found = gp.lists(table.assign(verb=np.where(table["item"] % 2, "odd", "even")))
    assert found.groupby(["list", "verb", "condition"]).size().tolist() == [2] * 8


def test_a_reader_gets_one_level_of_a_factor_between_readers():
    table = stimuli(4)
    found = gp.lists(table.assign(font=table["condition"].isin(["a", "b"])), between="font")
    assert found.groupby("list")["font"].nunique().tolist() == [1] * 4
    assert found.groupby("list")["item"].nunique().tolist() == [4] * 4


def test_two_experiments_rotate_side_by_side():
    found = gp.lists(pd.concat([stimuli(6, "ab"), stimuli(6, "xyz", first=7)]))
    counts = pd.crosstab(found["list"], found["condition"])
    assert counts.to_numpy().tolist() == [[3, 3, 2, 2, 2]] * 6


def test_practice_comes_first_and_filler_gap_is_no_filler():
    extra = pd.DataFrame({"condition": ["filler", "practice"], "sentence": ["Go on.", "Try it."]})
    found = gp.lists(stimuli(2, ["filler_gap", "no_gap"]), extra)
    assert found.query("trial == 1")["text"].tolist() == ["Try it."] * 2
    assert len(found) == 8 and found["item"].nunique() == 4


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (stimuli().drop(index=5), {}, "item 2 lacks the condition b"),
        (stimuli().iloc[[0, 0, 1]], {}, "already has a row"),
        (pd.concat([stimuli(3), stimuli(1, "abcD", 4)]), {}, "item 4 has the condition D"),
        (stimuli(), {"fillers": fillers(3), "max_run": 1}, "Add fillers"),
    ],
)
def test_a_design_that_cannot_be_balanced_is_refused(table, options, message):
    with pytest.raises(gp.InputError, match=message):
        gp.lists(table, **options)


def test_the_command_writes_json_for_jspsych_and_spares_its_input(command, tmp_path):
    stimuli(4).to_csv(tmp_path / "items.csv", index=False)
    assert command("lists", "items.csv", "-o", "lists.json").returncode == 0
    rows = json.loads((tmp_path / "lists.json").read_text())
    assert len(rows) == 16 and "Owl 1 hoots, in a." in {row["text"] for row in rows}
    assert command("lists", "items.csv", "-o", "items.csv").returncode == 2


def test_a_line_break_in_a_cell_does_not_reach_the_lists():
    found = gp.lists(["An owl\nhoots. ", "Frogs / jump."])
    assert sorted(found["sentence"]) == ["An owl hoots.", "Frogs / jump."]
    table = pd.DataFrame({"context": ["Night fell.\r\nAll slept."], "sentence": "An owl hoots."})
    assert gp.lists(table)["context"].tolist() == ["Night fell. All slept."]


def jspsych_export(rows):
    """As the page's script logs, in the layout of exports/self-paced-reading-2.json."""
    trials = [
        {
            "word": [None, *row.text.split()],
            "rt": [900, *(300 * row.list + len(word) for word in row.text.split())],
            "sentence": row.text,
            **{name: getattr(row, name) for name in ("item", "condition", "list")},
            "trial_type": "self-paced-reading",
            "trial_index": row.trial - 1,
        }
        for row in rows.itertuples()
    ]
    return json.dumps(trials)


def pcibex_export(rows):
    names = """Results reception time;MD5 hash of participant's IP address;Controller name;Order \
number of item;Inner element number;Label;Latin Square Group;PennElementType;PennElementName;\
Parameter;Value;EventTime;item;condition;list;Reading time;Newline?;Sentence (or sentence MD5)"""
    lines = ["# Columns below this comment are as follows:"]
    lines += [f"# {number}. {name}." for number, name in enumerate(names.split(";"), 1)]
    for row in rows.itertuples():
        text = row.text.replace(",", "%2C")
        lines += [
            f"170410320{row.list},{str(row.list) * 32},PennController,{row.trial},0,reading,NULL,"
            f"Controller-DashedSentence,DashedSentence,{position},{word},2,{row.item},"
            f"{row.condition},{row.list},"
            f"{300 * row.list + len(word.replace('%2C', ','))},false,{text}"
            for position, word in enumerate(text.split(), 1)
        ]
    return "\n".join(lines)


@pytest.mark.parametrize(("export", "suffix"), [(jspsych_export, "json"), (pcibex_export, "csv")])
def test_the_lists_come_back_with_their_items_and_contexts(export, suffix, write):
    table = stimuli(4, "ab").assign(context=lambda rows: "Owl " + rows["condition"] + " woke.")
    dealt = gp.lists(table, ["It rained. Then, it stopped.", '"Go," she said.'])
    files = [write(f"{number}.{suffix}", export(rows)) for number, rows in dealt.groupby("list")]
    merged = gp.merge(files, table, predictors="length", keep=["list"])
    trials = merged.astype({"item": str}).groupby(["subject", "trial"])
    shown = dealt.astype({"item": str})[["item", "condition"]].to_numpy().tolist()
    assert trials[["item", "condition"]].first().to_numpy().tolist() == shown
    assert trials["word"].agg(" ".join).tolist() == dealt["text"].tolist()
    items = merged[merged["condition"] != "filler"]
    assert (items["rt"] == 300 * items["list"] + items["length"]).all()
    assert (items["context"] == "Owl " + items["condition"] + " woke.").all()
