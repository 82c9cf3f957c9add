import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.effects import match_effects


@pytest.fixture(scope="module")
def tables(data, root, tmp_path_factory):
    text = (root / "analysis/scoreboard.toml").read_text()
    text = text.replace("[scoreboard]", "[scoreboard]\nlanguage_model = false")
    path = tmp_path_factory.mktemp("scoreboard") / "study.toml"
    path.write_text(text.replace('"../stimuli', f'"{root.as_posix()}/stimuli'))
    return gp.run(path, data, path.parent / "out").tables


def test_one_function_predicts_all_seven_sap_effects_on_held_out_items(tables):
    effects = tables["effects"].set_index("source")
    ours, readers = (effects.loc[name].filter(like="(ms)") for name in ("gardenpath", "readers"))
    assert readers.round().tolist() == [95, 60, 8, 366, 127, 319, 42]
    assert ours.to_numpy() == pytest.approx(readers.to_numpy(), rel=0.25, abs=25)
    assert effects.loc["gardenpath", "error (RMS)"] <= 70
    within = tables["within"].set_index("source").loc["gardenpath"]
    assert within[["within MVRR", "within NPS", "within NPZ"]].mean().round(2) >= 0.45


def test_the_harder_condition_of_each_other_contrast_is_slower(tables):
    contrasts = tables["contrasts"].set_index("contrast")
    ms = contrasts["gardenpath (ms)"]
    assert (ms >= 15).all()
    assert ms["reduction, good agents"] > 1.5 * ms["reduction, good patients"]
    assert contrasts["readers (ms)"].dropna().round().tolist() == [201]


def test_the_scoreboard_fits_the_function_that_is_bundled(tables, root):
    words = gp.predict(root / "stimuli/plausibility.csv", predictors="predicted_ms")
    start = words.query("region == 'critical'").set_index(["item", "condition"])["position"]
    offset = words["position"] - words.join(start.rename("start"), on=start.index.names)["start"]
    ms = (
        words[offset.between(0, 2)]
        .query("construction == 'object'")
        .groupby("condition")["predicted_ms"]
        .sum()
    )
    found = tables["contrasts"].set_index("contrast").loc["object", "gardenpath (ms)"]
    assert (ms["implausible"] - ms["plausible"]) / 12 == pytest.approx(found, abs=0.1)


def test_positions_name_the_compared_words_in_the_order_of_their_offsets():
    words = pd.DataFrame(
        {
            "item": 1,
            "side": np.repeat(["hard", "easy"], 4),
            "position": [1, 2, 3, 4] * 2,
            "positions": np.repeat(["4 2 3", "2 3 4"], 4),
        }
    )
    observed = pd.DataFrame({"item": 1, "offset": [0, 1, 2], "human_ms": 0})
    effects = match_effects(words, observed, "side", ("hard", "easy"))
    assert effects.difference(words["position"].to_numpy()).tolist() == [2, -1, -1]
