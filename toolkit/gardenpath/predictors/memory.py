"""What it costs to keep words in memory and to reach back for them (Gibson 2000).

Each cost is an expectation over the chart's analyses, as they stand at the end of the word.
"""

import numpy as np
from numpy.typing import NDArray

from gardenpath.constants import NEGLIGIBLE_LINK
from gardenpath.english.relations import Kind, Relation
from gardenpath.predictors.columns import Words, column
from gardenpath.semantics.words import is_pronoun
from gardenpath.support.formed import Formed, formed, recent
from gardenpath.syntax.links import Floats, Ints
from gardenpath.syntax.parser import Parses

INTEGRATED = (
    Relation.SUBJECT,
    Relation.PASSIVE_SUBJECT,
    Relation.FILLER,
    Relation.OBJECT,
    Relation.SECOND_OBJECT,
    Relation.HOST,
)


@column("sum")
def integration(words: Words) -> Floats:
    """One for a new referent, and one for each that a link of this word has to reach over."""
    parses = words.analysis.parses
    last = _referents(parses, parses.ends, Kind.NOUN, Kind.VERB)
    length = np.bincount(parses.word, minlength=len(parses.ends))
    own = (last & (np.arange(last.shape[1]) < length[:, None])).any(axis=1)
    links = formed(parses, INTEGRATED, NEGLIGIBLE_LINK)
    return own + links.by_word(links.p * _crossed(links, last[parses.word[links.now]]))


@column("mean", interprets=False)
def storage(words: Words) -> Floats:
    parses = words.analysis.parses
    return np.append(parses.storage, 0)[parses.ends]


@column("sum")
def intervention(words: Words) -> Floats:
    """The probability that a verb takes a filler from beyond a new noun, as in object relatives."""
    parses = words.analysis.parses
    links = formed(parses, (Relation.FILLER,), NEGLIGIBLE_LINK)
    crosses = _crossed(links, _referents(parses, links.now, Kind.NOUN)) > 0
    return links.by_word(links.p * (crosses & (parses.kinds(links.pivot, links.now) == Kind.VERB)))


def _referents(parses: Parses, now: Ints, *counted: Kind) -> NDArray[np.bool_]:
    """[row, distance]. A pronoun refers to what is known already."""
    token, kinds = recent(parses, now)
    return (kinds[..., None] == counted).any(axis=-1) & ~np.append(
        parses.by_type(is_pronoun), False
    )[token]


def _crossed(links: Formed, referents: NDArray[np.bool_]) -> Ints:
    so_far, row = referents.cumsum(axis=1), np.arange(len(referents))
    return so_far[row, links.far - 1] - so_far[row, links.near]
