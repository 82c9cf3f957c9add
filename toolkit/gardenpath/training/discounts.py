"""Steps that the treebank's mixed genres have far more often than a sentence read on its own."""

import re

from gardenpath.english.tags import PARTICIPIAL
from gardenpath.syntax.actions import START
from gardenpath.training.annotate import REDUCED

BARE_PARTICIPLE = "reduced"  # the state after it: unlike "was found", "the money found" goes on
SENTENCES = ("S.main", "S.base", "SQ", "SBARQ", "SINV")
FRAGMENT, ELLIPSIS, LATE_REDUCTION, COMMA_IN_A_PAIR = 0.02, 0.05, 0.04, 0.2
COMMA_AFTER_A_CLAUSE = 0.5  # edited prose has it nearly always, and a stimulus often not


def discount(parent: str, state: str, child: str) -> float:
    if parent == "ROOT" and state == START and child not in SENTENCES:
        return FRAGMENT
    if not child and _stops_short(parent, state):
        return ELLIPSIS
    if _is_late_reduction(parent, state, child):
        return LATE_REDUCTION
    if state == "," and child == "CC.NP" and parent.partition(".")[0] == "NP":
        return COMMA_IN_A_PAIR
    if (parent, state, child) == ("S.main", "SBAR", ","):
        return COMMA_AFTER_A_CLAUSE
    return 1


def _stops_short(parent: str, state: str) -> bool:
    """An auxiliary or a noun's modifier with nothing after it leans on earlier sentences."""
    auxiliary = (
        re.fullmatch(r"(BE|HAVE|DO|MD|TO) False (\1|adverb|not)", state) and "/" not in parent
    )
    modifier = state.endswith(BARE_PARTICIPLE) or (parent, state) == ("ADJP.after", "JJ")
    return bool(auxiliary or modifier)


def _is_late_reduction(parent: str, state: str, child: str) -> bool:
    """A participle straight after a noun that is no subject. At the rate of technical prose the
    grammar would take any unexpected verb for one, as readers do not."""
    if state.endswith("[P] NP"):
        return child in ("S.passive", "VP.passive")
    if parent == "ADJP.after" and state == START:
        return child == PARTICIPIAL
    return child == REDUCED and not parent.startswith(("NP.subject", REDUCED))
