"""Check stimuli before running anyone."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.errors import InputError, choose, some
from gardenpath.predictors.predict import batches, make_job
from gardenpath.predictors.table import Job, predictor_table
from gardenpath.semantics.plausibility import BACK_OFF, SOURCES
from gardenpath.semantics.words import verb_lemma
from gardenpath.stimuli import with_stimulus_columns
from gardenpath.syntax.lexicon import bundled_tables

CONTROL = r"(?i)^un|[_\W]un|uamb|control|comma|^that"
CRITICAL = r"(?i)^(?:crit|disamb)"
FEW_TOKENS = 10
NEGLIGIBLE = {"length": 0.2, "log_frequency": 0.05, "plausibility": 0.03}
Finding = tuple[str, Any, Any, str]


def check(
    stimuli: pd.DataFrame, region: str | None, controls: Sequence[str], **options: Any
) -> pd.DataFrame:
    job = make_job(
        stimuli, predictors=("flip", "preferred", "valence_source", "no_analysis"), **options
    )
    words = pd.concat([_words(job, part) for part in batches(stimuli)], ignore_index=True)
    words["condition"] = words["condition"].astype("str").fillna("")
    words["critical"] = critical_words(words, region)
    conditions = words["condition"].unique().tolist()
    named = [choose(name, conditions, "condition") for name in controls]
    words["control"] = (
        words["condition"].isin(named) if named else words["condition"].str.contains(CONTROL)
    )
    tested = words[~words["condition"].str.contains("(?i)filler|practice")]
    findings = [*_paths(tested), *_back_offs(words), *_imbalances(tested)]
    return pd.DataFrame(findings, columns=["check", "item", "condition", "finding"])


def _words(job: Job, stimuli: pd.DataFrame) -> pd.DataFrame:
    words = job.words(stimuli)
    batch = words.analysis
    parses, lexicon = batch.parses, batch.parser.lexicon
    evidence = bundled_tables()[2]
    verb = np.array([r.verb for r in batch.parser.readings])[batch.parser.class_reading]
    is_verb = parses.posteriors[:, 0] @ verb > 0.5
    rare = is_verb & np.array(
        [evidence.get(verb_lemma(t), 0) < FEW_TOKENS for t in parses.tokens], bool
    )
    support = batch.support
    fit = support.sources["valence"][np.arange(len(support.row)), support.preferred]
    table = predictor_table(job, words).assign(
        unknown=parses.by_word(np.array([not lexicon.knows(t) for t in parses.tokens], float)) > 0,
        rare_verb=parses.by_word(rare * lexicon.open * 1.0) > 0,
        plausibility=np.where(batch.choices.of_reading[support.row], fit ** (1 / 3), fit),
    )
    return with_stimulus_columns(table, batch.stimuli)


def critical_words(words: pd.DataFrame, region: str | None) -> pd.Series:
    names = words["region"].astype(str)
    if region:
        return names == choose(region, names.unique().tolist(), "region")
    if "critical_position" in words:
        return words["position"] == pd.to_numeric(words["critical_position"], errors="coerce")
    if not names.str.contains(CRITICAL).any():
        raise InputError(
            "The disambiguating region is not marked. Give it with --region, name it "
            "'critical' in the column 'regions', or add a column 'critical_position'."
        )
    return names.str.contains(CRITICAL)


def _paths(words: pd.DataFrame) -> Iterator[Finding]:
    for (item, condition), sentence in words.groupby(["item", "condition"], sort=False):
        window = sentence["critical"] | sentence["critical"].shift(fill_value=False)
        flips = sentence[window & (sentence["flip"] == 1)]
        if not window.any():
            yield "no critical region", item, condition, "The sentence lacks the critical region."
        elif sentence["control"].iloc[0] and len(flips):
            word, reading = flips[["word", "preferred"]].iloc[0]
            yield (
                "ambiguous control",
                item,
                condition,
                f"The preference flips at '{word}', to {reading}.",
            )
        elif not sentence["control"].iloc[0] and flips.empty:
            word, reading = sentence.loc[window, ["word", "preferred"]].iloc[0]
            yield (
                "no garden path",
                item,
                condition,
                f"Nothing flips at or just after '{word}' ({reading}).",
            )


def _back_offs(words: pd.DataFrame) -> Iterator[Finding]:
    def onset(flag: pd.Series) -> pd.Series:
        return flag & ~flag.groupby([words["item"], words["condition"]]).shift(fill_value=False)

    for name, flag, text in (
        ("unknown word", words["unknown"], "The lexicon lacks '{}', and goes by its spelling."),
        (
            "rare verb",
            words["rare_verb"],
            f"The frames of '{{}}' rest on under {FEW_TOKENS} tokens.",
        ),
        (
            "back-off",
            onset(words["valence_source"] == SOURCES[BACK_OFF]),
            "Thematic fit backs off at '{}'.",
        ),
        ("no parse", onset(words["no_analysis"] == 1), "The grammar has no analysis from '{}' on."),
    ):
        for item, condition, word in words.loc[flag, ["item", "condition", "word"]].to_numpy():
            yield name, item, condition, text.format(word)


def _imbalances(words: pd.DataFrame) -> Iterator[Finding]:
    """Paired by item. Plausibility is that of the preferred reading as the region ends."""
    from scipy import stats  # slow to import, and no other verb here needs it

    rules = {"length": "sum", "log_frequency": "mean", "plausibility": "last"}
    cells = words[words["critical"]].groupby(["item", "condition"], sort=False).agg(rules)
    for measure in rules:
        wide = cells[measure].unstack()
        for _, items in wide.groupby(wide.notna().apply(tuple, axis=1)):
            base, *others = items.dropna(axis=1).columns
            for other in others:
                gap = items[other] - items[base]
                if len(gap) > 2 and abs(gap.mean()) > NEGLIGIBLE[measure]:
                    p = stats.ttest_1samp(gap, 0).pvalue if gap.std() > 1e-9 else 0
                    if p < 0.05:
                        text = (
                            f"In the critical region {measure} is {items[other].mean():.2f}, "
                            f"against {items[base].mean():.2f} in {base}"
                        )
                        yield (
                            f"{measure} differs",
                            some(items.index, 3),
                            other,
                            f"{text} (paired t test, p = {p:.2g}).",
                        )
