"""What one word requires of a distant one: gaps, pseudo-clefts, reflexives and polarity items.

The weights here are set by hand. Those of gaps follow the rates in the treebank, rounded.
"""

import re
from collections import Counter

from gardenpath.english.tags import PRO_VERB, PRO_VERBS, REFLEXIVE_TAGS
from gardenpath.syntax.actions import START, STOP
from gardenpath.training.automata import Automata, category, normalised
from gardenpath.training.metarules import HEAD_WORD, Debt, derive, offer

VP = r"VP\.(sg|pl|past|base|ing|perfect|passive|to)"
ACTIVE = rf"(?!VP\.passive){VP}"
NONFINITE = r"S\.(to|ing)"
BEFORE_AN_OBJECT = rf"{HEAD_WORD}|RB\.not|ADVP|PRT"
AFTER_GAP = "*active [] object"
# Tags that stand for a few of another tag's words. Their weights below hold that share.
STAND_INS = {
    "NN.anything": ("anything", "anyone", "anybody"),
    "NN.nothing": ("nothing", "nobody", "none"),
    "JJ.few": ("few",),
    **{f"{form}{PRO_VERB}:object": (word,) for form, word in PRO_VERBS.items()},
}

GAP = Debt(
    "/NP",
    carriers=(
        (rf"{VP}|{NONFINITE}|S", VP, 1),
        (VP, rf"{NONFINITE}|SBAR\.bare", 1),
        (VP, r"S\.base", 0.5),
        (VP, r"SBAR\.that", 0.5),
        (r"SBAR\.(bare|that)", "S", 1),
        (r"S\.base", VP, 1),
        (VP, r"PP(\.by|\.of)?", 0.25),
        (rf"{VP}|PP", r"NP(\.object)?|PP\.of", 0.15),
        (r"NP(\.object)?", r"PP\.of", 0.3),
    ),
    crossed=rf"{BEFORE_AN_OBJECT}|NP\.(object|subject.*)|NPB\.(sg|pl)|ADJP|IN\.that|PP|,",
    left_out={"NP.object": 1, "NP": 1, "NP.predicate": 0.25, "NP.recipient": 0.1},
    resumed=dict.fromkeys(("*active [] NP", "*active [] PP"), AFTER_GAP),
    islands=r"\[\] \w+ S\.|object_clause NP",  # adjuncts, and the object before a clause
    rarest_owing=0.001,
    rarest=0.01,
)
SUBJECT_GAP = 0.4  # "who she said had left", for each clause with a gap further down

CLEFT = Debt(
    ".cleft",
    carriers=(
        (r"SBAR\.wh", "S/NP", 1),
        (rf"(S|S\.to|{ACTIVE})/NP", rf"(S\.to|{ACTIVE})/NP", 1),
    ),
    crossed=rf"{HEAD_WORD}|RB\.not|ADVP|WHNP\.what|NP\.subject.*",
    paid={f"{form}:object": (f"{form}{PRO_VERB}:object", 1) for form in PRO_VERBS},
    rarest=0.01,
)
CLEFT_SHARE = 0.15  # of the wh-clauses that are subjects
FOCUS = "VP.focus"
FOCUSED = {"VP.base": 0.7, "S.to": 0.22, "VP.ing": 0.08}

# The treebank's rate of a reflexive is among all subjects, so it is higher after those that agree.
BOUND = 4
UNBOUND = {"NP.object": 0.08, "NP.recipient": 0.08, "NP": 0.5}
NUMBER_UNKNOWN = 0.25  # for each number, in a clause that shows no subject

LICENSED = 20  # times as likely as elsewhere, a polarity item under a negation
NEGATIVE = 3  # times as likely as the plain reading of a negative subject, which licenses nothing
POLARITY = Debt(
    ".polar",
    carriers=(
        (VP, rf"{VP}|ADVP|NP\.object|S\.to|PP", 1),
        (r"S\.to", ACTIVE, 1),
        ("PP", "NP", 1),
        (r"NP(\.object)?", r"NPB\.(sg|pl)", 1),
    ),
    crossed=HEAD_WORD,
    paid={
        "DT.any": ("DT.any", LICENSED),
        "RB.ever": ("RB.ever", LICENSED),
        "NN.bare": ("NN.anything", 0.01 * LICENSED),
    },
)
NEGATION = Debt(
    ".negative",
    carriers=((r"NP\.subject\.(sg|pl)", r"NPB\.(sg|pl)", 1),),
    paid={
        "DT.no": ("DT.no", NEGATIVE),
        "JJ.quantity": ("JJ.few", 0.25 * NEGATIVE),
        "NN.bare": ("NN.nothing", 0.01 * NEGATIVE),
    },
    rarest=0.005,
)


def with_dependencies(automata: Automata) -> Automata:
    for add in (_gaps, _clefts, _reflexives, _polarity):
        automata = add(normalised(automata))
    return automata


def _gaps(automata: Automata) -> Automata:
    # With no noun to take them, more modifiers go to the verb. The treebank shows how many.
    for (parent, state), steps in list(automata.items()):
        if state == AFTER_GAP:
            automata.setdefault((parent.removesuffix(GAP.mark), state), steps)
    derived, _ = derive(automata, GAP)
    if steps := derived.get(("SBAR.bare/NP", START)):
        steps["S.subjectless", next(iter(steps))[1]] = SUBJECT_GAP * steps.total()
    replaced = {parent for parent, _ in derived}
    return {key: steps for key, steps in automata.items() if key[0] not in replaced} | derived


def _clefts(automata: Automata) -> Automata:
    """Only after "what she did" can the copula take a verb phrase."""
    derived, chance = derive(automata, CLEFT)
    focused = {(child, "focus"): p for child, p in FOCUSED.items() if (child, START) in automata}
    if "SBAR.wh" not in chance or ("VP.sg", START) not in automata:
        return automata
    for parent in ("S", "S.main"):
        steps = automata.get((parent, START), Counter())
        for (child, target), p in list(steps.items()):
            if child == "SBAR.wh" and target.startswith("NP.subject"):
                ends = next(t for c, t in automata[parent, target] if category(c) == "VP")
                steps[CLEFT.label(child), "cleft"] = CLEFT_SHARE * p
                derived[parent, "cleft"] = Counter({(FOCUS, ends): 1})
    derived[FOCUS, START] = Counter({("BE.sg", "copula"): 1})
    derived[FOCUS, "copula"] = Counter(focused)
    derived[FOCUS, "focus"] = Counter({("", STOP): 1})
    return automata | derived


def _reflexives(automata: Automata) -> Automata:
    """A clause hands its subject's number down to the verb's object, or a preposition's."""
    added: Automata = {}
    for number, tag in REFLEXIVE_TAGS.items():
        other = "pl" if number == "sg" else "sg"
        agreeing = rf"(?!VP\.{other}){ACTIVE}"
        debt = Debt(
            f".self_{number}",
            carriers=(
                (agreeing, rf"{ACTIVE}|{NONFINITE}|NP\.object|NP\.recipient|PP", 1),
                (NONFINITE, ACTIVE, 1),
                ("PP", "NP", 1),
            ),
            crossed=BEFORE_AN_OBJECT,
            paid={tag: (tag, BOUND)},
        )
        derived, chance = derive(automata, debt)
        added |= derived
        for (parent, state), steps in automata.items():
            if category(parent) in ("S", "SQ") and "/" not in parent:
                known = re.match(r"NP\.subject\.(sg|pl)", state) or re.search(r"\.(sg|pl)$", parent)
                if not known or known[1] == number:
                    bound = offer(steps, debt, chance, 1 if known else NUMBER_UNKNOWN)
                    added[parent, state] = added.get((parent, state), steps) + bound
    for parent, share in UNBOUND.items():
        steps = automata.get((parent, START), Counter())
        for step in steps:
            if step[0] in REFLEXIVE_TAGS.values():
                steps[step] *= share
    return automata | added


def _polarity(automata: Automata) -> Automata:
    """Expect "any" and "ever" after "not", and in the predicate of a negative subject."""
    polar, chance = derive(automata, POLARITY)
    negative, is_negative = derive(automata, NEGATION)
    added = automata | polar | negative
    for (parent, state), steps in automata.items():
        if re.fullmatch(VP, parent) and state.endswith(" not"):
            added[parent, state] = steps + offer(steps, POLARITY, chance)
        if parent not in ("S", "S.main"):
            continue
        for (child, target), p in steps.items():
            if child in is_negative and child.startswith("NP.subject"):
                step = NEGATION.label(child), f"{target} negative"
                added[parent, state] = added[parent, state] + Counter(
                    {step: p * is_negative[child]}
                )
                after = automata[parent, target]
                added[parent, step[1]] = after + offer(after, POLARITY, chance)
    return added
