"""Read a Markovised PCFG off annotated trees.

A rule's state remembers the last child and what the phrase still owes: a verb's complements, or
a verb that agrees with the subject. Nothing is backed off across states, since that would let
those debts go unpaid.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from gardenpath.english.tags import ANY_WORD, DEPENDENT_TAGS, PARTICIPIAL, PASSIVE, frame_in
from gardenpath.syntax.actions import START, STOP, Arc
from gardenpath.training.agreement import with_agreement
from gardenpath.training.annotate import REDUCED
from gardenpath.training.automata import ROOT, Automata, Steps, minimal, useful
from gardenpath.training.dependencies import with_dependencies
from gardenpath.training.discounts import BARE_PARTICIPLE, discount
from gardenpath.training.noun_phrases import CONTENT_BASE, DETERMINERS, PRONOUN
from gardenpath.training.treebank import DISFLUENT, Node

SHARED = "*"  # marks the states after a main verb, which verb phrases of every form share
DISFLUENT_WEIGHT = 0.3
FEWEST_WORDS, FEWEST_PHRASES, FEWEST_CORNERS = 2, 4, 10  # times that a step has to be seen
CLAUSAL_SUBJECTS = ("SBAR.that", "SBAR.wh", "S.to", "S.ing")  # rare, but studied
UNSTRUCTURED = (
    "X",
    "EDITED",
    "UCP",
    "FRAG",
    "LST",
    "S.other",
    "S.passive.subject",
    "VP.other",
    "GW",
)
# A parent and its first child. Each is a slip, and would let the parent begin at most words.
FALSE_STARTS = "|".join(
    (
        r"(ADVP|PP|PP\.by) (JJ|NN).*",
        r"WH(NP|ADVP|ADJP)\S* (DT|RB|IN).*",
        r"(NML|ADJP\.before|NP\.subject\.any) (DT\.the|DT\.a|PRP\$)",
        r"(INTJ|PRN) (JJ|NN).*",
        r"(VP\S*|S\.ing\S*) PP",
    )
)
FRAME_PRIOR = 0.3  # share of a verb form's frames that is borrowed from the other forms
SUBJECT_PRIOR = 0.04  # share of a place's subjects that is half nouns and half pronouns
NEXT_SENTENCE = 0.02
ADVERB_IN_A_QUESTION = 0.05  # as in "have you ever", which the treebank has too seldom
SUBJECT_PRONOUNS = ("PRP.I", "PRP.you", "PRP.he", "PRP.we")
PRONOUN_CONJUNCT = 0.1  # "they and their parents", for each pronoun, against a name
NO_ANALYSIS = 1e-12
RAREST = 1.5e-3  # and its least probability


def estimate_rules(trees: Iterable[Node]) -> list[Arc]:
    counts: Automata = defaultdict(Counter)
    phrases = set()
    for tree in trees:
        phrases |= {node.label for node in tree.walk() if node.children}
        weight = DISFLUENT_WEIGHT if any(n.category in DISFLUENT for n in tree.walk()) else 1.0
        for node in tree.walk():
            if node.children and not node.broken:
                for parent, state, step in _steps(node):
                    counts[parent, state][step] += weight
    for (parent, state), steps in counts.items():
        total, seen = steps.total(), _share_subjects(steps)
        for step, count in list(steps.items()):
            if not _is_kept(parent, state, step[0], seen.get(step, count), total, phrases):
                del steps[step]
            else:
                steps[step] *= discount(parent, state, step[0])
    _share_frames(counts)
    automata = useful(with_agreement(_unshared(counts)), phrases)
    automata = useful(with_dependencies(automata), phrases)
    _add_fallbacks(automata)
    return [
        Arc(parent, state, child, target, count / steps.total())
        for (parent, state), steps in sorted(minimal(automata).items())
        for (child, target), count in steps.most_common()
    ]


def _share_subjects(steps: Steps) -> Steps:
    """Where a pronoun can be the subject so can a noun. Returns how often either was seen."""
    either: Steps = Counter()
    for (child, target), count in steps.items():
        if child.startswith("NP.subject"):
            noun = child.removesuffix(PRONOUN)
            either.update({(noun, target): count, (noun + PRONOUN, target): count})
    for step, count in either.items():
        steps[step] = (1 - SUBJECT_PRIOR) * steps[step] + SUBJECT_PRIOR * count / 2
    return either


def _is_kept(
    parent: str, state: str, child: str, count: float, total: float, phrases: set[str]
) -> bool:
    """Rare steps are mostly slips of annotation. They loosen the grammar and fill the chart."""
    if frame_in(child):
        return count >= 1
    if child.startswith(UNSTRUCTURED):
        return False
    if state == START and re.fullmatch(FALSE_STARTS, f"{parent} {child}"):
        return False
    if parent == "S.main" and state == START and child in CLAUSAL_SUBJECTS:
        return count >= FEWEST_WORDS
    if child in (*DEPENDENT_TAGS, CONTENT_BASE) and count >= FEWEST_PHRASES:
        return True
    if count < RAREST * total:
        return False
    if child not in phrases:
        return count >= FEWEST_WORDS or count >= total / 2
    if state != START or child.startswith("WH"):
        return count >= FEWEST_PHRASES or count >= total / 2
    # These would let any noun phrase or clause begin almost anything.
    if (
        child in ("NP", "S", "SINV")
        and parent not in (ROOT, "S", "SINV", "S.small")
        and "SBAR" not in parent
    ):
        return False
    return count >= FEWEST_CORNERS or count >= total / 5


def _steps(node: Node) -> Iterator[tuple[str, str, tuple[str, str]]]:
    state = START
    for at, child in enumerate(node.children):
        target = _state(node, at)
        yield SHARED if state.startswith(SHARED) else node.label, state, (child.label, target)
        state = target
    yield SHARED if state.startswith(SHARED) else node.label, state, ("", STOP)


def _state(node: Node, at: int) -> str:
    seen, rest = node.children[: at + 1], node.children[at + 1 :]
    child = seen[-1]
    last = child.label if child.word or child.category == "NPB" else child.category
    last = "JJ" if last == PARTICIPIAL else last
    owed = "/NP " if any(c.gap for c in rest) else ""
    if node.category == "VP" and (verb := next((c for c in seen if c.role == "head"), None)):
        form, _, frame = verb.label.partition(":")
        wants = "".join(_owed(c) for c in rest if c.role and frame)
        last = (frame or form.split(".")[0]) if child is verb else _coarse(child)
        if child is verb and node.label == REDUCED and frame == "object":
            last = BARE_PARTICIPLE
        if not frame:
            last = "not" if child.label == "RB.not" else last
            return f"{owed}{form.split('.')[0]} {any(c.role for c in seen if c is not verb)} {last}"
        return f"{SHARED}{'passive' if form == PASSIVE else 'active'} {owed}[{wants}] {last}"
    if node.category in ("S", "SQ", "SINV"):
        subject = next((c for c in seen if c.role == "subject"), None)
        verb = next((c for c in seen if c.word and c.label[:2] in ("BE", "HA", "DO", "MD")), None)
        if any(c.category == "VP" for c in seen):
            return f"{owed}predicate {bool(subject)} {_coarse(child)}"
        # After an inverted verb the subject's number has nothing left to agree with.
        memory = [c.label.split(".")[0] if verb else _agreeing(c) for c in (verb, subject) if c]
        if not memory and any(c.label == node.label for c in seen):
            memory = ["conjunct"]
        return " ".join([*memory, owed + ("NP" if child is subject else _coarse(child))])
    if node.category == "NPB":
        determined = any(c.category in (*DETERMINERS, "NPB") for c in seen)
        return f"{'determiner ' * determined}{last}"
    if node.category == "NP":
        joined = any(c.category == "CC" for c in seen)
        needs = (
            node.label == "NP.subject.pl" and not joined and any(c.label == "CC.NP" for c in rest)
        )
        # A comma goes before the conjunction of a list, and seldom of a pair.
        listing = not joined and any(c.category == "NP" for c in seen)
        flags = {"joined": joined, "joining": needs, "listing": listing}
        return " ".join([*(name for name, holds in flags.items() if holds), last])
    if node.category in ("SBAR", "SBARQ", ROOT):
        return f"{owed}{seen[0].category} {last}" if at else f"{owed}{last}"
    return f"{owed}{last}"


def _agreeing(subject: Node) -> str:
    """A clause agrees as a singular noun does, and a pronoun as any noun of its number."""
    return subject.label.removesuffix(PRONOUN) if subject.category == "NP" else "NP.subject.sg"


def _owed(child: Node) -> str:
    return child.role[0].upper() + "/" * child.gap


def _coarse(child: Node) -> str:
    if child.category in (",", ":", "CC", "-LRB-", "HYPH"):
        return child.category
    if child.role or child.category in ("S", "SBAR", "VP", "PP", "NP"):
        return child.category
    return "adverb"


def _share_frames(counts: Automata) -> None:
    """Give each verb form every frame that its voice has, with or without a gap."""
    pooled: dict[tuple[bool, bool], Steps] = defaultdict(Counter)
    heads = []
    for (parent, _), steps in counts.items():
        forms: Counter[str] = Counter()
        for (child, target), count in steps.items():
            if frame := frame_in(child):
                form = child.partition(":")[0]
                if parent != REDUCED:
                    pooled[form == PASSIVE, parent.endswith("/NP")][frame, target] += count
                forms[form] += count
        heads += [(parent, steps, form, total) for form, total in forms.items()]
    for parent, steps, form, total in heads:
        pool = pooled[form == PASSIVE, parent.endswith("/NP")]
        prior = max(FRAME_PRIOR, 50 / (50 + total))
        for (frame, target), count in pool.items():
            if parent == REDUCED and frame == "object":
                target = target.replace("[] object", f"[] {BARE_PARTICIPLE}")
            step = (f"{form}:{frame}", target)
            steps[step] = (1 - prior) * steps[step] + prior * total * count / pool.total()


def _unshared(counts: Automata) -> Automata:
    """Each nonterminal's own automaton."""
    automata: Automata = {}
    agenda = [key for key in counts if key[1] == START]
    while agenda:
        parent, state = key = agenda.pop()
        if key not in automata and state != STOP:
            steps = counts[SHARED if state.startswith(SHARED) else parent, state]
            automata[key] = steps
            agenda += [(parent, target) for _, target in automata[key]]
    return automata


def _add_fallbacks(automata: Automata) -> None:
    """A stimulus may hold several sentences, and any string at all has some probability."""
    start = automata[ROOT, START]
    plural = automata.get(("NP.subject.pl", START), {})
    for (child, target), count in list(plural.items()):
        if child == "NPB.name" and target.startswith("joining"):
            plural.update({(tag, target): PRONOUN_CONJUNCT * count for tag in SUBJECT_PRONOUNS})
    for (parent, state), steps in automata.items():
        if parent == "SQ" and state.endswith(" NP NP") and not any(c == "ADVP" for c, _ in steps):
            steps["ADVP", state] = ADVERB_IN_A_QUESTION * steps.total()
        if parent == ROOT and state.endswith(" ."):
            scale = NEXT_SENTENCE * steps.total() / start.total()
            steps.update({step: count * scale for step, count in start.items()})
    start[ANY_WORD, ANY_WORD] = NO_ANALYSIS * start.total()
    automata[ROOT, ANY_WORD] = Counter({(ANY_WORD, ANY_WORD): 19, ("", STOP): 1})
