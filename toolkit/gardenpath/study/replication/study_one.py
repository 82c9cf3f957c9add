"""N&J's Study One, the main clause/reduced relative ambiguity, with the paper's own numbers."""

from typing import Any

import pandas as pd

from gardenpath.predictors.by_hand import by_hand
from gardenpath.support.contests import TIE

STAGES = ("noun", "verb", "by", "the", "agent noun")
SCALED = ("verb", "by", "agent noun")  # the stages of Figs. 25 and 26
CONDITIONS = ("good agent", "good patient")
# Whether each setting has transitivity, and the main clause's prior.
SETTINGS = {
    "role and tense": (False, 0.5),
    "with transitivity": (True, 0.5),
    "with a 2:1 prior too": (True, 2 / 3),
}
# Support for the main clause and the reduced relative from each later word (Table 3, Appendix C).
CUES = {"by": (0.2, 0.8), "the": (0.125, 0.875), "agent noun": (0.18, 1.0)}


def model(
    verbs: pd.DataFrame, setting: str, stages: tuple[str, ...] = STAGES, **options: Any
) -> pd.DataFrame:
    """`by_hand` for each verb of Appendix B that has all its values."""
    transitivity, prior = SETTINGS[setting]
    rows = []
    for verb in verbs.dropna().to_dict("records"):
        for condition in CONDITIONS:
            for at, (name, role, form) in enumerate(
                [("MC", "agent", "simple_past"), ("RR", "patient", "participle")]
            ):
                given = {"syntax": (prior, 1 - prior)[at]}
                for stage in STAGES:
                    if stage == "verb":
                        given |= {
                            "fit": verb[f"{condition.replace(' ', '_')}_as_{role}"],
                            "tense": verb[form],
                        }
                        given["frame"] = (
                            1 - verb["intransitive"] if transitivity and name == "RR" else 1
                        )
                    elif stage in CUES:
                        given["cues"] = given.get("cues", 1) * CUES[stage][at]
                    if stage in stages:
                        keys = {
                            "item": verb["verb"],
                            "condition": condition,
                            "position": STAGES.index(stage),
                        }
                        rows.append({**keys, "word": stage, "interpretation": name, **given})
    return by_hand(pd.DataFrame(rows), **options)


def flip_counts(results: pd.DataFrame) -> dict[str, list[int]]:
    """By condition: how many items flip at "by", and how many have by "the"."""
    flips = results.pivot_table("flip", ["condition", "item"], "word")
    # With no prior, a tie at the verb leaves no preference to lose.
    flips = flips.mul(
        results.pivot_table("preference", ["condition", "item"], "word")["verb"] > TIE, axis=0
    )
    return {
        c: [int(flips.loc[c, "by"].sum()), int(flips.loc[c, ["by", "the"]].max(axis=1).sum())]
        for c in CONDITIONS
    }


def scaled_difficulty(results: pd.DataFrame) -> dict[str, list[float]]:
    means = results.pivot_table("difficulty", "condition", "word")[list(SCALED)]
    return {c: (means.loc[c] / means.loc[c].sum()).tolist() for c in CONDITIONS}


def classified(results: pd.DataFrame, measure: str) -> float:
    """The share of items where "by" is harder than the verb for a good agent and only then."""
    values = results.pivot_table(measure, ["condition", "item"], "word")
    return float(
        (
            (values["by"] > values["verb"]) == (values.index.get_level_values(0) == CONDITIONS[0])
        ).mean()
    )
