import numpy as np
import pandas as pd
import pytest

import gardenpath as gp
from gardenpath.reading.simulate import simulate_times


@pytest.fixture(scope="session")
def stimuli(root):
    return pd.read_csv(root / "stimuli/np-z.csv").head(12)


@pytest.fixture(scope="session")
def simulated(stimuli):
    """Eight simulated readers of six items. One trial in four has a wrong answer."""
    times = simulate_times(gp.predict(stimuli, predictors="predicted_ms"), 8, seed=2)
    trial = times.groupby(["subject", "item"]).ngroup()
    return times.assign(correct=1 * (np.random.default_rng(1).random(48) < 0.75)[trial])


@pytest.fixture
def run_study(stimuli, simulated, tmp_path, monkeypatch):
    """Runs a study whose text goes on from [data]. It leaves out the slowest files to write."""
    monkeypatch.setattr("gardenpath.report.folder._draw", lambda *_: "")
    monkeypatch.setattr("gardenpath.report.folder.write_word", lambda *_: None)
    monkeypatch.chdir(tmp_path)

    def run(text="", times=simulated, sentences=stimuli, output="out", name="s.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        sentences.to_csv(path.parent / "stimuli.csv", index=False)
        times.to_csv(path.parent / "times.csv", index=False)
        start = "[data]\nstimuli = 'stimuli.csv'\n"
        start += "" if "reading_times" in text else "reading_times = 'times.csv'\n"
        path.write_text(
            start + text + ("" if "[analysis]" in text else "\n[analysis]\npredictors = []")
        )
        return gp.run(path, output=output)

    return run
