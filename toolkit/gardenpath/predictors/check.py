"""Check stimuli before running anyone."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gardenpath.english.relations import Kind
from gardenpath.errors import InputError, choose, some
from gardenpath.passages import contexts_of
from gardenpath.predictors.controls import ALL, controls_among
from gardenpath.predictors.predict import batches, make_job
from gardenpath.predictors.substitutes import FEW_TOKENS, Weak, suggestions
from gardenpath.predictors.table import Job, predictor_table
from gardenpath.semantics.plausibility import BACK_OFF, SOURCES
from gardenpath.semantics.words import bundled_vocabulary, verb_lemma
from gardenpath.stimuli import is_filler, read_stimuli, with_stimulus_columns
from gardenpath.syntax.lexicon import bundled_tables

CRITICAL = r"(?i)^(?:crit|disamb)"
UNMARKED = (
    "The critical region is not marked. Give it with --region, name it 'critical' in the column "
    "'regions', or add a column 'critical_position'."
)
COLUMNS = ("flip", "revision", "preferred", "valence_source", "no_analysis", "predicted_ms")
REVISED_BITS = 3  # a reading that becomes 8 times as likely counts, even with no flip
MOST_MENDED = 50
NEGLIGIBLE = {"length": 0.2, "log_frequency": 0.05, "plausibility": 0.03}


class Finding(NamedTuple):
    check: str
    item: Any
    condition: Any
    finding: str
    word: str = ""
    suggestion: str = ""


def check(
    stimuli: pd.DataFrame, region: str | None, controls: Sequence[str], **options: Any
) -> pd.DataFrame:
    stimuli = stimuli.assign(condition=stimuli["condition"].astype("str").fillna(""))
    job = make_job(stimuli, predictors=COLUMNS, **options)
    words, fillers = _words(job, stimuli), is_filler(stimuli).to_numpy()
    findings, tested = list(_guesses(words)), words[~fillers[words["stimulus"]]]
    if region or "critical_position" in words or _named_critical(words).any():
        tested = tested.assign(critical=critical_words(words, region))
        roles = controls_among(
            stimuli[~fillers], [controls] if isinstance(controls, str) else controls
        )
        findings = [*_paths(job, tested, roles), *findings, *_imbalances(tested)]
    else:
        findings.insert(0, Finding("no critical region", "", "", UNMARKED))
    return pd.DataFrame(findings, columns=list(Finding._fields))


def _words(job: Job, stimuli: pd.DataFrame) -> pd.DataFrame:
    labels = stimuli.filter(
        ["item", "condition", "context", "sentence", "regions", "critical_position"]
    )
    numbered = labels.assign(stimulus=np.arange(len(stimuli)))
    return pd.concat([_batch(job, part) for part in batches(numbered)], ignore_index=True)


def _batch(job: Job, stimuli: pd.DataFrame) -> pd.DataFrame:
    words = job.words(stimuli)
    analysis = words.analysis
    parses, parser, support = analysis.parses, analysis.parser, analysis.support
    tokens, at = parses.tokens, np.arange(len(parses.tokens))
    evidence, vocabulary = bundled_tables()[2], bundled_vocabulary()
    is_verb = (
        parses.posteriors[:, 0] @ np.array([r.verb for r in parser.readings])[parser.class_reading]
        > 0.5
    )
    is_noun = ~is_verb & (parses.kinds(at, at) == Kind.NOUN)
    rare = is_verb & np.array([evidence.get(verb_lemma(t), 0) < FEW_TOKENS for t in tokens], bool)
    lacking = [
        vocabulary.verb(token)[1] if verb else noun and not vocabulary.has_noun(token)
        for token, verb, noun in zip(tokens, is_verb, is_noun, strict=True)
    ]
    flags = {
        "verb": is_verb,
        "noun": is_noun,
        "unknown": [not parser.lexicon.knows(token) for token in tokens],
        "rare_verb": rare & parser.lexicon.open,
        "lacking": lacking,
    }
    fit = support.sources["valence"][np.arange(len(support.row)), support.preferred]
    table = pd.DataFrame(predictor_table(job, words))
    table = table.assign(
        **{name: parses.by_word(np.array(flag, float)) > 0 for name, flag in flags.items()},
        misled=(table["flip"] == 1) | (table["revision"] >= REVISED_BITS),
        plausibility=np.where(analysis.choices.of_reading[support.row], fit ** (1 / 3), fit),
    )
    return with_stimulus_columns(table, analysis.stimuli)


def _named_critical(words: pd.DataFrame) -> pd.Series:
    return words["region"].astype(str).str.contains(CRITICAL)


def critical_words(words: pd.DataFrame, region: str | None) -> pd.Series:
    if region:
        names = words["region"].astype(str)
        return names == choose(str(region), names.unique().tolist(), "region")
    if "critical_position" in words:
        return words["position"] == pd.to_numeric(words["critical_position"], errors="coerce")
    if not _named_critical(words).any():
        raise InputError(UNMARKED)
    return _named_critical(words)


def _paths(job: Job, words: pd.DataFrame, is_control: dict[str, bool | None]) -> list[Finding]:
    """A flip may be of any choice: a word's class or frame, an attachment, a gap or a role."""
    findings, weak, unsettled = [], {}, dict[str, list[bool]]()
    for _, sentence in words.groupby("stimulus"):
        item, condition = sentence["item"].iloc[0], sentence["condition"].iloc[0]
        window = sentence["critical"] | sentence["critical"].shift(fill_value=False)
        misled = sentence[window & sentence["misled"]]
        if not window.any():
            text = "The sentence lacks the critical region."
            findings.append(Finding("no critical region", item, condition, text))
        elif is_control[condition] is None:
            unsettled.setdefault(condition, []).append(len(misled) > 0)
        elif is_control[condition] and len(misled):
            word, reading = misled[["word", "preferred"]].iloc[0]
            text = f"The model changes its mind at '{word}' ({reading})."
            findings.append(Finding("ambiguous control", item, condition, text, word))
        elif not is_control[condition] and misled.empty:
            word, reading = sentence.loc[window, ["word", "preferred"]].iloc[0]
            text = f"Nothing flips at or just after '{word}' ({reading})."
            for other, later in sentence.loc[sentence["misled"], ["word", "preferred"]].to_numpy()[
                :1
            ]:
                text += f" It does at '{other}' ({later})."
            weak[len(findings)] = _weak(sentence)
            findings.append(Finding("no garden path", item, condition, text, word))
    if not job.options.grammar:
        mended = list(weak)[:MOST_MENDED]
        lines = suggestions([weak[at] for at in mended], lambda s: _words(job, read_stimuli(s)))
        for at, line in zip(mended, lines, strict=True):
            findings[at] = findings[at]._replace(suggestion=line)
    return [_question(unsettled), *findings] if unsettled else findings


def _weak(sentence: pd.DataFrame) -> Weak:
    """The last verb before the critical region, and the nouns on either side of it."""
    critical = np.flatnonzero(sentence["critical"])
    verbs, nouns = (np.flatnonzero(sentence[kind][: critical[0]]) for kind in ("verb", "noun"))
    verb = verbs[-1] if len(verbs) else critical[0]
    beside = [*nouns[nouns < verb][-1:], *nouns[nouns > verb][-1:]]
    context = contexts_of(sentence)[0]
    return Weak(sentence["word"].tolist(), verbs[-1:].tolist(), beside, critical.tolist(), context)


def _question(misled: dict[str, list[bool]]) -> Finding:
    counts = some((f"{sum(each)} of {len(each)} in {name}" for name, each in misled.items()), 8)
    text = (
        "Which conditions are controls? These names do not say, so their garden paths are not "
        f"checked. Name every control with --controls, or give --controls {ALL} if no sentence "
        f"should mislead. The model is misled by {counts}."
    )
    return Finding("controls unknown", "", some(misled, 8), text)


def _guesses(words: pd.DataFrame) -> Iterator[Finding]:
    """One for each word, however many sentences have it."""
    unparsed = words["no_analysis"] == 1
    onset = unparsed & ~unparsed.groupby(words["stimulus"]).shift(fill_value=False)
    backs_off = words["valence_source"].eq(SOURCES[BACK_OFF]).groupby(words["stimulus"])
    words = words.assign(word=words["word"].str.replace(r"^\W+(?=\w)|(?<=\w)\W+$", "", regex=True))
    for name, flag, text in (
        ("unknown word", words["unknown"], "The lexicon lacks '{}', and goes by its spelling."),
        (
            "rare verb",
            words["rare_verb"],
            f"The frames of '{{}}' rest on under {FEW_TOKENS} tokens.",
        ),
        (
            "back-off",
            words["lacking"] & backs_off.transform("any"),
            "The plausibility model lacks '{}', and uses a stand-in. Rate it in --norms.",
        ),
        ("no parse", onset, "The grammar has no analysis from '{}' on."),
    ):
        for word, rows in words[flag].groupby("word", sort=False):
            items, conditions = (rows[column].unique() for column in ("item", "condition"))
            item = items[0] if len(items) == 1 else some(items)
            yield Finding(name, item, some(conditions), text.format(word), str(word))


def _imbalances(words: pd.DataFrame) -> Iterator[Finding]:
    """Paired by item. Plausibility is that of the preferred reading as the region ends."""
    from scipy import stats  # slow to import, and no other verb here needs it

    rules = {"length": "sum", "log_frequency": "mean", "plausibility": "last"}
    cells = words[words["critical"]].groupby(["item", "condition"], sort=False).agg(rules)
    for measure in rules if len(cells) else ():
        wide = cells[measure].unstack()
        for _, items in wide.groupby(wide.notna().apply(tuple, axis=1)):
            base, *others = items.dropna(axis=1).columns
            for other in others:
                gap = items[other] - items[base]
                if len(gap) <= 2 or abs(gap.mean()) <= NEGLIGIBLE[measure]:
                    continue
                p = stats.ttest_1samp(gap, 0).pvalue if gap.std() > 1e-9 else 0
                if p < 0.05:
                    shown = "< .001" if p < 0.001 else f"= {p:.3f}"
                    text = (
                        f"In the critical region {measure} is {items[other].mean():.2f}, against "
                        f"{items[base].mean():.2f} in {base} (paired t test, p {shown})."
                    )
                    yield Finding(f"{measure} differs", some(items.index, 3), other, text)
