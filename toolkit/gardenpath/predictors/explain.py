"""Word by word: the competing interpretations, what each source says, and the flips."""

from typing import Any

import numpy as np
import pandas as pd

from gardenpath.constants import ALIVE, IN_DOUBT
from gardenpath.errors import InputError
from gardenpath.predictors.columns import Words
from gardenpath.predictors.conflict import picks
from gardenpath.predictors.predict import make_job
from gardenpath.stimuli import read_stimuli
from gardenpath.support.analysis import Analysis
from gardenpath.support.contests import Contests
from gardenpath.syntax.choices import Question, shares
from gardenpath.syntax.links import Floats, Ints

BY_WORD = ("surprisal", "delta", "kl", "flip", "conflict", "valence_source")


def one_sentence(sentence: str, context: str | None = None, **options: Any) -> Words:
    if not sentence.strip():
        raise InputError("The sentence is empty. Give one in quotes.")
    stimuli = read_stimuli(pd.DataFrame({"sentence": [sentence], "context": context or ""}))
    stimuli.attrs = {"source": "the input", "unit": "sentence"}
    return make_job(stimuli, predictors=BY_WORD, **options).words(stimuli)


def explain(
    sentence: str, shown: float = ALIVE, *, context: str | None = None, **options: Any
) -> pd.DataFrame:
    """One row for each word and interpretation, of every choice that is ever in doubt or in focus.

    `focus` marks the choice that the word's measures describe, and `live` any that the word opens
    or moves. An interpretation is listed if its posterior ever reaches `shown`. `context` is text
    that the reader saw first.

    >>> rows = explain("The spy saw the cop with")
    >>> sorted(rows.query("pivot == 'with'")["interpretation"])
    ["attaches to 'cop'", "attaches to 'saw'"]
    """
    return explanation(one_sentence(sentence, context, **options), shown).drop(columns="sentence")


def explanation(words: Words, shown: float = ALIVE) -> pd.DataFrame:
    analysis = words.analysis
    contests, support, choices = analysis.contests, analysis.support, analysis.choices
    choice = np.unique(choices.pivot * len(Question) + choices.question, return_inverse=True)[1]
    live = _live(contests)
    followed = np.isin(choice, [*choice[support.row], *choice[live]])
    peak = pd.DataFrame(contests.posterior).groupby(choice).transform("max").to_numpy()
    # What this very word rules out keeps its line, at 0.
    listed = (choices.syntax > 0) | _just_lost(contests)
    row, option = np.nonzero((peak >= shown) & listed & followed[:, None])
    word, cells = choices.word[row], list(zip(row.tolist(), option.tolist(), strict=True))
    focused = support.row[word] == row
    pivot_word = np.append(analysis.words["position"].to_numpy()[analysis.parses.word], 0)
    best_fit = picks(support)[1] - support.preferred + support.option
    table = analysis.words.loc[word, ["sentence", "position", "word"]].assign(
        pivot=np.array([*analysis.parses.tokens, ""], object)[choices.pivot[row]],
        pivot_position=pivot_word[choices.pivot[row]],
        choice=np.array([q.name.lower().replace("_", " ") for q in Question])[
            choices.question[row]
        ],
        interpretation=[analysis.interpretation(*cell).label for cell in cells],
        roles=[_roles(analysis, *cell) for cell in cells],
        **{name: _among_listed(source, row, option) for name, source in contests.sources.items()},
        posterior=contests.posterior[row, option],
        preferred=contests.history[0][row] == option,
        fits_best=focused & (best_fit[word] == option),
        focus=focused,
        live=focused | live[row],
        **{name: np.asarray(words[name])[word] for name in BY_WORD},
    )
    table["syntax"] = choices.syntax[row, option]
    order = np.lexsort((-table["posterior"], choices.question[row], choices.pivot[row], word))
    return table.iloc[order].reset_index(drop=True)


def _live(contests: Contests) -> np.ndarray:
    """The rows at which a choice opens in doubt, gains an argument, or moves."""
    before, after = contests.steps
    doubt = contests.posterior.max(axis=1) < 1 - IN_DOUBT
    moves = np.abs(after - before).sum(axis=1) / 2 > 2 * IN_DOUBT
    choices = contests.choices
    verb = choices.of_reading & contests.verb[contests.history[0]]
    return moves | contests.flipped | ~choices.continued & (doubt | verb)


def _just_lost(contests: Contests) -> np.ndarray:
    same_options = contests.choices.continued & ~np.roll(contests.choices.fresh, 1)
    return same_options[:, None] & (np.roll(contests.choices.syntax, 1, axis=0) >= ALIVE)


def _roles(analysis: Analysis, row: int, option: int) -> str:
    if not analysis.choices.of_reading[row]:
        return ""
    roles = analysis.valence.roles(row, analysis.parser.readings[option])
    return ", ".join(f"{noun} = {role} ({fit:.2f})" for noun, role, fit in roles)


def _among_listed(source: Floats, row: Ints, option: Ints) -> Floats:
    listed = np.zeros(source.shape)
    listed[row, option] = source[row, option]
    return shares(listed)[row, option]
