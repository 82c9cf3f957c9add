"""The report on Narayanan & Jurafsky (2004)."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.english.tags import PASSIVE
from gardenpath.pipeline import predict
from gardenpath.predictors.explain import explain
from gardenpath.report import figures
from gardenpath.report.content import Plot, Section, Table, file_name
from gardenpath.study.dataset import select
from gardenpath.study.replication import study_one, study_two
from gardenpath.study.replication.comparison import beside
from gardenpath.study.replication.study_one import CONDITIONS, SCALED, SETTINGS, STAGES
from gardenpath.study.spec import Replication, Study
from gardenpath.syntax.lexicon import bundled_tables
from gardenpath.tables import read_table

W_FLIPS = (1.2, 1.5, 2.0, 2.5, 3.0)
CROSSING = ["delta", "shift", "kl"]


def sections(study: Study, spec: Replication) -> list[Section]:
    verbs = read_table(study.find(spec.files["verbs"]))
    return [
        _study_one(verbs, spec.printed),
        _study_two(spec.printed),
        _bundled_one(read_table(study.find(spec.files["relatives"])), verbs, spec.printed),
        _bundled_two(read_table(study.find(spec.files["complements"]))),
        _examples(spec.printed),
    ]


def _profiles(results: pd.DataFrame, printed: dict[str, Any], suffix: str) -> list[Table | Plot]:
    ours = study_one.scaled_difficulty(results)
    parts: list[Table | Plot] = [
        beside(
            f"figures-25-26{suffix}",
            "Figs. 25 and 26: each stage's share of the difficulty.",
            ours,
            printed["figures_25_26"],
            SCALED,
        )
    ]
    for c in CONDITIONS:
        lines = pd.DataFrame(
            {
                "ours": ours[c],
                "the paper's model": printed["figures_25_26"][c],
                "readers": printed["readers"][c],
            },
            SCALED,
        )
        parts.append(
            Plot(
                file_name(f"difficulty {c}{suffix}"),
                f"Difficulty with a {c}.",
                partial(figures.stages, lines, label="Share of the effect"),
            )
        )
    return parts


def _study_one(verbs: pd.DataFrame, printed: dict[str, Any]) -> Section:
    first, _, last = SETTINGS
    results = {setting: study_one.model(verbs, setting) for setting in SETTINGS}
    ratios = (
        results[first]
        .assign(ratio=lambda r: r["p_MC"] / r["p_RR"])
        .pivot_table("ratio", ["item", "condition"], "word")
    )
    examine = verbs.set_index("verb").loc["examine"]
    # Table 4's first column has the noun's roles before the verb is read.
    opening = {
        c: examine[f"{c.replace(' ', '_')}_as_agent"] / examine[f"{c.replace(' ', '_')}_as_patient"]
        for c in CONDITIONS
    }
    table_4 = {c: [opening[c], *ratios.loc[("examine", c), list(STAGES[1:])]] for c in CONDITIONS}
    appendix = {
        verb: ratios.loc[verb, "verb"][list(CONDITIONS)].tolist() for verb in printed["appendix_c"]
    }
    n = len(verbs.dropna())
    flips = {
        f"{s}, {c}": counts
        for s in SETTINGS
        for c, counts in study_one.flip_counts(results[s]).items()
    }
    claimed = {
        name: [n * printed["flip_rates"][name.rpartition(", ")[2]], np.nan] for name in flips
    }
    posteriors = (
        results[last].pivot_table("p_MC", "word", "condition").loc[list(STAGES)].rename_axis(None)
    )
    stepped = {w: study_one.model(verbs, last, ("noun", *SCALED), w_flip=w) for w in W_FLIPS}
    accuracy = {
        "ours": [study_one.classified(stepped[2.0], m) for m in ("delta", "flip", "difficulty")]
    }
    sweep = pd.DataFrame(
        [
            (
                w,
                study_one.classified(r, "difficulty"),
                *sum(study_one.scaled_difficulty(r).values(), []),
            )
            for w, r in stepped.items()
        ],
        columns=[
            "w_flip",
            "classified",
            *(f"{c}, {stage}" for c in CONDITIONS for stage in SCALED),
        ],
    )
    in_c = beside(
        "appendix-c",
        "Appendix C: P(MC)/P(RR) at the verb, from Appendix B's rounded values.",
        appendix,
        printed["appendix_c"],
        CONDITIONS,
    )
    close = (in_c.frame["difference"].abs() <= 0.1 * in_c.frame["printed"]).sum()
    most = max(counts[0] for name, counts in flips.items() if CONDITIONS[0] in name)
    return Section(
        "Study One",
        [
            beside(
                "table-4", "Table 4: P(MC)/P(RR) for examine.", table_4, printed["table_4"], STAGES
            ),
            in_c,
            "Appendix C repeats accuse's row for chase, uses .846 for convict where Appendix B "
            "has .67, and misprints examine's good patient.",
            beside(
                "flips",
                f"Items of {n} that flip. The printed count is the paper's rate.",
                flips,
                claimed,
                ["at by", "by the"],
            ),
            Plot(
                "figure-21",
                "Fig. 21: the mean ratio. The paper prints no values for it.",
                partial(
                    figures.stages,
                    ratios.groupby("condition").mean()[list(STAGES[1:])].T.rename_axis(None),
                    label="P(MC) / P(RR)",
                ),
            ),
            Plot(
                "figures-22-23",
                "Figs. 22 and 23, with transitivity and the 2:1 prior.",
                partial(figures.stages, posteriors, label="P(main clause)"),
            ),
            beside(
                "figures-22-23",
                "Figs. 22 and 23: P(MC), where the paper gives a value.",
                dict(posteriors.items()),
                printed["figures_22_23"],
                STAGES,
            ),
            beside(
                "figure-24",
                "Fig. 24. The paper gives no rule, so an item counts as right if by is harder "
                "than the verb just for good agents.",
                accuracy,
                {"ours": printed["figure_24"]},
                ["delta", "flip", "both"],
            ),
            *_profiles(stepped[2.0], printed, ""),
            Table("w-flip", "Classification and the shares of difficulty as w_flip varies.", sweep),
        ],
        [
            f"{close} of {len(in_c.frame)} ratios of Appendix C come within 10% of the printed "
            "value.",
            f"The paper has {printed['flip_rates'][CONDITIONS[0]]:.0%} of good agents flip at by. "
            f"No setting gives more than {most} of {n} ({most / n:.0%}).",
        ],
        [
            "The papers' probabilities went through the valence and interpretation nets by hand. "
            "No parameter was adjusted."
        ],
    )


def _study_two(printed: dict[str, Any]) -> Section:
    results = study_two.model()
    delta = results.pivot_table("delta", "word", "condition").loc[list(study_two.STAGES)]
    crossing = study_two.crossover(results, CROSSING)
    return Section(
        "Study Two",
        [
            Table(
                "table-5",
                "Table 5's probabilities and the rating bounds, word by word.",
                results[["condition", "word", "p_SC", "p_DO", *CROSSING]],
            ),
            beside(
                "table-6",
                "Table 6: δ(t).",
                dict(delta.items()),
                printed["table_6"],
                study_two.STAGES,
            ),
            "With two interpretations, δ is 2 when nothing changes, and falls below 2 when the "
            "weaker one loses support. "
            "So eq. 76 cannot give Table 6's values from Table 5.",
            Table("crossover", "The crossover, by measure.", crossing),
        ],
        [f"From Table 5, {_holds(crossing)}"],
    )


def _holds(crossing: pd.DataFrame) -> str:
    yes, no = (
        ", ".join(crossing.loc[crossing["crossover"] == held, "measure"]) for held in (True, False)
    )
    return (
        "Study Two's crossover shows in "
        f"{yes or 'no measure'}{f', but not in {no}' * bool(yes and no)}."
    )


def _bundled_one(stimuli: pd.DataFrame, verbs: pd.DataFrame, printed: dict[str, Any]) -> Section:
    words = predict(select(stimuli, {"ambiguity": ["ambiguous"]}))
    stage = words["position"].map(dict(enumerate(STAGES, 2)))
    results = words.assign(word=stage, condition=words["subject_fit"]).dropna(subset="word")
    n, flips = results["item"].nunique(), study_one.flip_counts(results)
    claimed = {c: [n * printed["flip_rates"][c], np.nan] for c in CONDITIONS}
    conflicts = results.pivot_table("conflict", "condition", "word")[list(STAGES)].reset_index()
    lexicon = pd.DataFrame(
        {"participle": _participle_shares(), "intransitive": _intransitive_shares()}
    )
    both = verbs.set_index("verb")[list(lexicon)].join(lexicon.add_suffix("_ours")).dropna()
    agreement = pd.DataFrame(
        [
            (c, both[c].mean(), both[f"{c}_ours"].mean(), both[c].corr(both[f"{c}_ours"]))
            for c in lexicon
        ],
        columns=["probability", "printed mean", "our mean", "r"],
    )
    return Section(
        "Study One, bundled models",
        [
            f"The paper does not print its nouns, so these are {n} model-written items.",
            beside(
                "flips-bundled", f"Items of {n} that flip.", flips, claimed, ["at by", "by the"]
            ),
            Table("conflicts-bundled", "The share of items with a conflict.", conflicts),
            *_profiles(results, printed, "-bundled"),
            Table(
                "appendix-b",
                f"The bundled lexicon against Appendix B, over {len(both)} verbs.",
                agreement,
            ),
        ],
        [
            f"With the bundled models, {flips[CONDITIONS[0]][0]} good agents and "
            f"{flips[CONDITIONS[1]][0]} good patients of {n} flip at by."
        ],
    )


def _participle_shares() -> pd.Series:
    counts = bundled_tables()[0].pivot_table("count", "lemma", "tag", "sum", fill_value=0)
    return 1 - counts["VBD"] / counts[["VBD", "VBN", PASSIVE]].sum(axis=1)


def _intransitive_shares() -> pd.Series:
    return (
        bundled_tables()[1]
        .xs("active", level="voice")[["intransitive", "prepositional"]]
        .sum(axis=1)
    )


def _bundled_two(stimuli: pd.DataFrame) -> Section:
    regions = predict(stimuli, by="region")
    crossing = study_two.crossover(
        regions.assign(word=regions["region"]), [*CROSSING, "difficulty", "conflict"]
    )
    table = Table(
        "crossover-bundled",
        f"The crossover on {regions['item'].nunique()} model-written items.",
        crossing,
    )
    return Section(
        "Study Two, bundled models", [table], [f"With the bundled models, {_holds(crossing)}"]
    )


def _examples(printed: dict[str, Any]) -> Section:
    shares, rows = _participle_shares(), []
    passive = {}
    for verb in ("selected", "searched"):
        last = explain(f"The room {verb}", shown=0).query("position == 3 and pivot == @verb")
        passive[verb] = last.loc[last["interpretation"] == "passive participle", "posterior"].sum()
    rows.append(
        (
            "selected is more of a participle than searched",
            f"P(passive) {passive['selected']:.2f} and {passive['searched']:.2f}",
            passive["selected"] > passive["searched"],
        )
    )
    for start, described, sign in (
        ("The lawyer insisted that", "after a verb, that is a complementizer", 1),
        ("That", "at the start, that is a determiner", -1),
    ):
        words = predict(
            [f"{start} experienced {noun} would" for noun in ("diplomat", "diplomats")],
            predictors="surprisal",
        )
        singular, plural = words.groupby("item").tail(2).groupby("item")["surprisal"].sum()
        rows.append(
            (
                described,
                f"{singular:.1f} bits for diplomat would, {plural:.1f} for diplomats would",
                sign * (singular - plural) > 0,
            )
        )
    for sentence in (
        "The horse raced past the barn fell.",
        "The complex houses married and single students and their families.",
    ):
        words = predict([sentence], preset="jurafsky")
        lost = ", ".join(words.loc[words["pruned"] == 1, "word"])
        rows.append((f"the beam loses '{sentence}'", f"pruned at: {lost or 'no word'}", bool(lost)))
    table = pd.DataFrame(
        rows, columns=["the paper says", "the bundled models give", "as described"]
    )
    forms = {"participle": [shares["select"], shares["search"]]}
    return Section(
        "Smaller examples",
        [
            beside("participles", "P(participle | word).", forms, printed["section_4_1"], passive),
            Table("examples", "Sections 1 and 4 of the paper.", table),
        ],
        [
            f"{table['as described'].sum()} of the {len(table)} smaller examples come out as "
            "described."
        ],
    )
