"""Start a study from a commented template that runs as it stands."""

from pathlib import Path

from gardenpath.errors import InputError
from gardenpath.files import BUNDLED, read_text, write_text
from gardenpath.pipeline import predict
from gardenpath.reading.simulate import simulate_times
from gardenpath.tables import write_table

FILES = {"study.toml": "analysis/template.toml", "stimuli.csv": "stimuli/np-z.csv"}
EXAMPLE = "simulated-times-example.csv"


def init(folder: str | Path) -> Path:
    """Write a study, sample stimuli and a sample of the layout for times. Returns the study."""
    folder = Path(folder)
    if taken := [name for name in (*FILES, EXAMPLE) if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists already. Choose another folder.")
    for name, source in FILES.items():
        write_text(folder / name, read_text(BUNDLED / source))
    times = simulate_times(predict(folder / "stimuli.csv", predictors="predicted_ms"), 2, seed=1)
    write_table(
        times[["subject", "trial", "item", "condition", "position", "word", "rt"]], folder / EXAMPLE
    )
    return folder / "study.toml"
