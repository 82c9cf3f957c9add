"""The report on Narayanan & Jurafsky (2004). Its comparisons have `printed` beside `ours`."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from gardenpath.report import figures
from gardenpath.report.content import Plot, Section, Table, file_name

CLOSE = 0.1  # of a printed ratio


@dataclass(frozen=True)
class Difficulty:
    """Each stage's share of it."""

    compared: pd.DataFrame
    lines: dict[str, pd.DataFrame]  # by condition: [stage, ours | printed | readers]


@dataclass(frozen=True)
class StudyOne:
    items: int
    table_4: pd.DataFrame
    appendix_c: pd.DataFrame
    close_ratios: int
    flips: pd.DataFrame
    printed_rate: float  # of good agents that flip at "by"
    most_flips: int  # of them, in any setting
    ratios: pd.DataFrame  # [stage, condition]
    posteriors: pd.DataFrame  # [stage, condition]
    figures_22_23: pd.DataFrame
    figure_24: pd.DataFrame
    difficulty: Difficulty
    sweep: pd.DataFrame


@dataclass(frozen=True)
class StudyTwo:
    table_5: pd.DataFrame
    table_6: pd.DataFrame
    crossover: pd.DataFrame


@dataclass(frozen=True)
class BundledOne:
    items: int
    flips: pd.DataFrame
    agents: int  # that flip at "by"
    patients: int
    conflicts: pd.DataFrame
    difficulty: Difficulty
    verbs: int
    appendix_b: pd.DataFrame


@dataclass(frozen=True)
class BundledTwo:
    items: int
    crossover: pd.DataFrame


@dataclass(frozen=True)
class Examples:
    participles: pd.DataFrame
    passive: tuple[float, float]  # of "selected" and "searched"
    after_verb: tuple[float, float]  # bits for "diplomat would" and "diplomats would"
    at_start: tuple[float, float]
    pruned: dict[str, list[str]]  # each sentence's words
    as_described: list[bool]  # for each of those in turn


@dataclass(frozen=True)
class Replicated:
    one: StudyOne
    two: StudyTwo
    bundled_one: BundledOne
    bundled_two: BundledTwo
    examples: Examples


def sections(results: Replicated) -> list[Section]:
    return [
        _study_one(results.one),
        _study_two(results.two),
        _bundled_one(results.bundled_one),
        _bundled_two(results.bundled_two),
        _examples(results.examples),
    ]


def _stages(name: str, caption: str, lines: pd.DataFrame, label: str) -> Plot:
    return Plot(name, caption, partial(figures.stages, lines, label=label))


def _difficulty(shares: Difficulty, ending: str = "") -> list[Table | Plot]:
    caption = "Figs. 25 and 26: each stage's share of the difficulty."
    plots = [
        _stages(
            file_name(f"difficulty {condition}{ending}"),
            f"Difficulty with a {condition}.",
            lines.rename(columns={"printed": "the paper's model"}),
            "Share of the effect",
        )
        for condition, lines in shares.lines.items()
    ]
    return [Table(f"figures-25-26{ending}", caption, shares.compared), *plots]


def _study_one(one: StudyOne) -> Section:
    section = Section("Study One")
    section.parts = [
        Table("table-4", "Table 4: P(MC)/P(RR) for examine.", one.table_4),
        Table(
            "appendix-c",
            "Appendix C: P(MC)/P(RR) at the verb, from Appendix B's rounded values.",
            one.appendix_c,
        ),
        "Appendix C repeats accuse's row for chase, uses .846 for convict where Appendix B has "
        ".67, and misprints examine's good patient.",
        Table(
            "flips",
            f"Items of {one.items} that flip. The printed count is the paper's rate.",
            one.flips,
        ),
        _stages(
            "figure-21",
            "Fig. 21: the mean ratio. The paper prints no values for it.",
            one.ratios,
            "P(MC) / P(RR)",
        ),
        _stages(
            "figures-22-23",
            "Figs. 22 and 23, with transitivity and the 2:1 prior.",
            one.posteriors,
            "P(main clause)",
        ),
        Table(
            "figures-22-23",
            "Figs. 22 and 23: P(MC), where the paper gives a value.",
            one.figures_22_23,
        ),
        Table(
            "figure-24",
            "Fig. 24. The paper gives no rule, so an item counts as right if by is harder than "
            "the verb just for good agents.",
            one.figure_24,
        ),
        *_difficulty(one.difficulty),
        Table("w-flip", "Classification and the shares of difficulty as w_flip varies.", one.sweep),
    ]
    section.findings = [
        f"{one.close_ratios} of {len(one.appendix_c)} ratios of Appendix C come within "
        f"{CLOSE:.0%} of the printed value.",
        f"The paper has {one.printed_rate:.0%} of good agents flip at by. No setting gives more "
        f"than {one.most_flips} of {one.items} ({one.most_flips / one.items:.0%}).",
    ]
    section.methods = [
        "The papers' probabilities went through the valence and interpretation nets by hand. "
        "No parameter was adjusted."
    ]
    return section


def _study_two(two: StudyTwo) -> Section:
    parts: list = [
        Table(
            "table-5", "Table 5's probabilities and the rating bounds, word by word.", two.table_5
        ),
        Table("table-6", "Table 6: δ(t).", two.table_6),
        "With two interpretations, δ is 2 when nothing changes, and falls below 2 when the weaker "
        "one loses support. So eq. 76 cannot give Table 6's values from Table 5.",
        Table("crossover", "The crossover, by measure.", two.crossover),
    ]
    return Section("Study Two", parts, [f"From Table 5, {_holds(two.crossover)}"])


def _holds(crossover: pd.DataFrame) -> str:
    yes, no = (
        ", ".join(crossover.loc[crossover["crossover"] == held, "measure"])
        for held in (True, False)
    )
    but = f", but not in {no}" if yes and no else ""
    return f"Study Two's crossover shows in {yes or 'no measure'}{but}."


def _bundled_one(one: BundledOne) -> Section:
    lexicon = f"The bundled lexicon against Appendix B, over {one.verbs} verbs."
    parts: list = [
        f"The paper does not print its nouns, so these are {one.items} model-written items.",
        Table("flips-bundled", f"Items of {one.items} that flip.", one.flips),
        Table("conflicts-bundled", "The share of items with a conflict.", one.conflicts),
        *_difficulty(one.difficulty, "-bundled"),
        Table("appendix-b", lexicon, one.appendix_b),
    ]
    finding = (
        f"With the bundled models, {one.agents} good agents and {one.patients} good patients of "
        f"{one.items} flip at by."
    )
    return Section("Study One, bundled models", parts, [finding])


def _bundled_two(two: BundledTwo) -> Section:
    caption = f"The crossover on {two.items} model-written items."
    return Section(
        "Study Two, bundled models",
        [Table("crossover-bundled", caption, two.crossover)],
        [f"With the bundled models, {_holds(two.crossover)}"],
    )


def _examples(examples: Examples) -> Section:
    passive = "P(passive) {:.2f} and {:.2f}".format(*examples.passive)
    bits = "{:.1f} bits for diplomat would, {:.1f} for diplomats would"
    claims = {
        "selected is more of a participle than searched": passive,
        "after a verb, that is a complementizer": bits.format(*examples.after_verb),
        "at the start, that is a determiner": bits.format(*examples.at_start),
    }
    for sentence, words in examples.pruned.items():
        claims[f"the beam loses '{sentence}'"] = f"pruned at: {', '.join(words) or 'no word'}"
    table = pd.DataFrame(claims.items(), columns=["the paper says", "the bundled models give"])
    table["as described"] = examples.as_described
    held = sum(examples.as_described)
    return Section(
        "Smaller examples",
        [
            Table("participles", "P(participle | word).", examples.participles),
            Table("examples", "Sections 1 and 4 of the paper.", table),
        ],
        [f"{held} of the {len(table)} smaller examples come out as described."],
    )
