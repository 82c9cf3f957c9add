"""N&J's Study Two, the direct object/sentential complement ambiguity, from Table 5."""

import pandas as pd

from gardenpath.predictors.by_hand import by_hand

STAGES = ("verb", "noun", "post-noun", "modal")
FRAMES = {"subject": (0.5, 0.5), "verb": (0.35, 0.25), "her": (0.8, 0.2)}  # SC, DO
RATINGS = {"implausible": 2, "plausible": 5}  # the bounds that the paper gives, out of 7


def model() -> pd.DataFrame:
    rows = []
    for condition, rating in RATINGS.items():
        for position, stage in enumerate([*FRAMES, *STAGES[1:]]):
            for name, frame in zip(("SC", "DO"), FRAMES.get(stage, FRAMES["her"]), strict=True):
                fit = rating / 7 if name == "DO" and stage not in FRAMES else 1
                syntax = float(name == "SC" or stage != "modal")
                rows.append((condition, position, stage, name, syntax, frame, fit))
    return by_hand(
        pd.DataFrame(
            rows,
            columns=["condition", "position", "word", "interpretation", "syntax", "frame", "fit"],
        )
    )


def crossover(results: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """Whether the implausible object is harder at the noun, and the plausible one at the modal."""
    values = results.groupby(["condition", "word"])[measures].mean()
    gap = values.loc["implausible"] - values.loc["plausible"]
    table = pd.DataFrame(
        {"implausible minus plausible, noun": gap.loc["noun"], "modal": gap.loc["modal"]}
    )
    return (
        table.assign(crossover=(gap.loc["noun"] > 0) & (gap.loc["modal"] < 0))
        .rename_axis("measure")
        .reset_index()
    )
