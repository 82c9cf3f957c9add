"""Start a study from a commented template that runs as it stands."""

from pathlib import Path

from gardenpath.errors import InputError
from gardenpath.files import BUNDLED, read_text, write_text
from gardenpath.pipeline import predict
from gardenpath.reading.simulate import simulate_times
from gardenpath.tables import write_table

FILES = {"study.toml": "analysis/template.toml", "stimuli.csv": "stimuli/np-z.csv"}
FACTORIAL = {
    "study.toml": "analysis/factorial.toml",
    "stimuli.csv": "stimuli/reduced-relatives.csv",
}
FILLERS, SAMPLE_FILLERS = "fillers.txt", 32
EXAMPLE = "simulated-times-example.csv"


def init(folder: str | Path, factorial: bool = False) -> Path:
    """Write a study, sample stimuli and a sample of the layout for times. Returns the study.

    The `factorial` one is a 2 × 2, with fillers.

    >>> gp.init("my-study").name
    'study.toml'
    """
    folder = Path(folder)
    texts = {
        name: read_text(BUNDLED / source)
        for name, source in (FACTORIAL if factorial else FILES).items()
    }
    if factorial:
        plain = read_text(BUNDLED / "stimuli/plain.txt").splitlines(keepends=True)
        texts[FILLERS] = "".join(plain[:SAMPLE_FILLERS])
    if taken := [name for name in (*texts, EXAMPLE) if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists already. Choose another folder.")
    for name, text in texts.items():
        write_text(folder / name, text)
    times = simulate_times(predict(folder / "stimuli.csv", predictors="predicted_ms"), 2, seed=1)
    write_table(
        times[["subject", "trial", "item", "condition", "position", "word", "rt"]], folder / EXAMPLE
    )
    return folder / "study.toml"
