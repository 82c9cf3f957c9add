"""The report on Padó, Keller & Crocker (2006)."""

from dataclasses import dataclass

import pandas as pd

from gardenpath.report.content import Section, Table


@dataclass(frozen=True)
class Agreement:
    """With one set of ratings."""

    coverage: float  # of the paper's model
    rho: float
    default_rho: float  # of the default model, on unseen verbs


@dataclass(frozen=True)
class Ratings:
    table_1: pd.DataFrame
    table_2: pd.DataFrame
    smoothing: pd.DataFrame
    subsets: pd.DataFrame
    sample: int  # ratings in each of the subsets' samples
    agreement: dict[str, Agreement]


@dataclass(frozen=True)
class Replicated:
    figure_1: pd.DataFrame
    preferences: pd.DataFrame  # a row for each word of each `figure`
    ratings: Ratings


def sections(results: Replicated) -> list[Section]:
    return [_preferences(results.figure_1, results.preferences), _ratings(results.ratings)]


def _preferences(tree: pd.DataFrame, steps: pd.DataFrame) -> Section:
    section = Section(
        "Preferences",
        [Table("figure-1", "Fig. 1: the tree's probability.", tree)],
        [f"Fig. 1's tree has probability {tree['ours'][0]:.3f}."],
        ["The bundled models were used as they ship."],
    )
    for figure, rows in steps.groupby("figure"):
        caption = (
            f"Fig. {figure} with the bundled models: syntax, semantics and conflict (flip in "
            "Fig. 2)."
        )
        section.parts.append(Table(f"figure-{figure}", caption, rows.drop(columns="figure")))
        section.findings.append(
            f"{rows['same'].sum()} of the {len(rows)} rows of Fig. {figure} come out as printed."
        )
    return section


def _ratings(ratings: Ratings) -> Section:
    section = Section("Ratings")
    section.parts = [
        Table(
            "table-1",
            "Table 1. The default model learned from ratings, these among them. The paper's "
            "model saw none.",
            ratings.table_1,
        ),
        Table(
            "table-2",
            "Table 2, trained on FrameNet. Ours is release 1.7, tested on other subsets of the "
            "two sets.",
            ratings.table_2,
        ),
        Table("smoothing", "The smoothing ablation.", ratings.smoothing),
        Table(
            "subsets",
            "The paper's model on parts of each set. `low` and `high` hold 95% of samples of "
            f"{ratings.sample} ratings, as many as the paper's model covered of McRae's.",
            ratings.subsets,
        ),
    ]
    section.findings = [
        f"On the {name} ratings the paper's model, rebuilt, has ρ = {found.rho:.2f} at "
        f"{found.coverage:.0%} coverage. The default model has {found.default_rho:.2f} on unseen "
        "verbs at full coverage."
        for name, found in ratings.agreement.items()
    ]
    return section
