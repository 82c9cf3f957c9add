"""Who does what to whom, as marks on a grammar's rules.

A phrase carries a few words in slots: its head, its verbs that still lack a subject, the word
whose object is a gap. Each child that a rule takes moves some of its words into the parent's slots,
and links others with words that the parent holds. The marks go by the symbols' names alone, so
they serve a treebank grammar and a user's PCFG alike, and the chart sums them exactly.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum, auto
from functools import cache


class Slot(IntEnum):
    HEAD = 0
    ACTIVE = 1  # verbs that lack a subject
    PASSIVE = 2
    GAP = 3  # the verb or preposition that lacks a noun phrase
    BY = 4  # the noun of a by-phrase
    # These stay inside the phrase.
    SUBJECT = 5
    OBJECT = 6
    MARKER = 7  # an auxiliary or a determiner
    CONJUNCTION = 8


EXPORTED = Slot.BY + 1
OWED = (Slot.ACTIVE, Slot.PASSIVE, Slot.GAP)


class Relation(IntEnum):
    """Each links a pivot, which comes first here, with another word."""

    SUBJECT = 0  # an active verb, and its subject
    PASSIVE_SUBJECT = 1
    OBJECT = 2
    SECOND_OBJECT = 3
    BY_AGENT = 4
    FILLER = 5  # a verb or preposition, and the noun that fills its gap
    MARKER = 6  # a verb and its auxiliary, or a noun and its determiner
    HOST = 7  # a preposition, relativizer or adverb, and the word that it attaches to
    COMPLEMENT = 8  # a preposition and its noun, or a relativizer and its verb
    FIRST_CONJUNCT = 9
    SECOND_CONJUNCT = 10


class Kind(IntEnum):
    NOUN_PHRASE = auto()
    VERB_PHRASE = auto()
    CLAUSE = auto()
    SUBORDINATE = auto()
    PREPOSITIONAL = auto()
    ADVERBIAL = auto()
    ADJECTIVAL = auto()
    CONJUNCTION = auto()
    NOUN = auto()
    VERB = auto()
    AUXILIARY = auto()
    PUNCTUATION = auto()
    OTHER = auto()


_PHRASES = {
    r".*possessor|NML": Kind.OTHER,
    r"(WH)?NP|N'|NBAR|NOM|DP": Kind.NOUN_PHRASE,
    r"V": Kind.VERB_PHRASE,
    r"SBAR|S'|CP|R[A-Z]?C|REL": Kind.SUBORDINATE,
    r"S|IP|TP": Kind.CLAUSE,
    r"(WH)?PP": Kind.PREPOSITIONAL,
    r"(WH)?ADV": Kind.ADVERBIAL,
    r"ADJ|AP": Kind.ADJECTIVAL,
    r"CONJ": Kind.CONJUNCTION,
}
_WORDS = {
    r"CC(?!\.first)|CONJ|'(and|or|but)'": Kind.CONJUNCTION,
    r"BE|HAVE|DO|MD|MODAL|TO|AUX": Kind.AUXILIARY,
    r"V": Kind.VERB,
    r".*modifier|PRP\$|NUM|NEG": Kind.OTHER,
    r"N|PR[PO]|PN": Kind.NOUN,
    r"RB(\.ever)?$|ADV": Kind.ADVERBIAL,
    r"'?[,.:;?!-]|HYPH": Kind.PUNCTUATION,
}


@dataclass(frozen=True)
class Symbol:
    name: str
    word: bool

    @property
    def kind(self) -> Kind:
        return _kind(self.name, self.word)

    def has(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.name, re.IGNORECASE))


@cache
def _kind(name: str, word: bool) -> Kind:
    known = _WORDS if word else _PHRASES
    return next((k for p, k in known.items() if re.match(p, name, re.IGNORECASE)), Kind.OTHER)


@dataclass
class Step:
    """A rule takes one more child. `seen` is what the rule remembers, and is brought up to date."""

    parent: Symbol
    child: Symbol
    seen: set[str]
    may_end: bool
    gap_later: bool
    moves: set[tuple[Slot, Slot]] = field(default_factory=set)  # the child's slot, the parent's
    drops: set[Slot] = field(default_factory=set)
    # The parent's slot, the child's, and whether the child's word is the pivot.
    links: set[tuple[Relation, Slot, Slot, bool]] = field(default_factory=set)

    def store(self, *slots: Slot) -> None:
        """The child's head takes over these slots."""
        self.drops |= set(slots)
        self.moves |= {(Slot.HEAD, slot) for slot in slots}

    def pass_up(self, *slots: Slot) -> None:
        self.moves |= {(slot, slot) for slot in slots}

    def takes(self, relation: Relation, held: Slot = Slot.HEAD, given: Slot = Slot.HEAD) -> None:
        self.links.add((relation, held, given, False))

    def gives(self, relation: Relation, held: Slot = Slot.HEAD, given: Slot = Slot.HEAD) -> None:
        self.links.add((relation, held, given, True))

    def gives_subject(self, held: Slot) -> None:
        self.gives(Relation.SUBJECT, held, Slot.ACTIVE)
        self.gives(Relation.PASSIVE_SUBJECT, held, Slot.PASSIVE)

    def heads(self) -> None:
        self.store(Slot.HEAD)
        self.seen.add("head")

    def has_the_gap(self) -> None:
        if self.parent.has("/") and not self.gap_later:
            self.store(Slot.GAP)

    @property
    def modifier(self) -> bool:
        kinds = (Kind.PREPOSITIONAL, Kind.ADVERBIAL, Kind.SUBORDINATE)
        return self.child.kind in kinds or self.child.has("adverbial") and not self.child.word


def mark(step: Step) -> Step:
    kind = step.child.kind
    if kind is Kind.CONJUNCTION:
        step.gives(Relation.FIRST_CONJUNCT)
        step.store(Slot.CONJUNCTION)
        return step
    if kind is step.parent.kind or kind is Kind.NOUN or kind is Kind.VERB:
        step.takes(Relation.SECOND_CONJUNCT, Slot.CONJUNCTION)
        step.drops.add(Slot.CONJUNCTION)
    if step.child.has("/") and step.parent.has("/"):
        step.pass_up(Slot.GAP)
    # A user's rule may have a verb and its objects straight under a clause.
    verbal = kind is Kind.VERB and step.parent.kind is not Kind.NOUN_PHRASE or "verb" in step.seen
    rule = _verb_phrase if verbal else _RULES.get(step.parent.kind)
    if rule:
        rule(step)
    return step


def _noun_phrase(step: Step) -> None:
    child = step.child
    if child.kind is Kind.NOUN or child.word and step.may_end and "head" not in step.seen:
        step.gives(Relation.MARKER, Slot.MARKER)
        step.heads()
    elif "head" not in step.seen:
        if child.kind is Kind.NOUN_PHRASE:
            step.heads()
        elif child.has(r"^(DT|DET|PRP\$)|^'(the|an?)'"):
            step.store(Slot.MARKER)
    elif child.kind is Kind.VERB_PHRASE:
        step.gives_subject(Slot.HEAD)
    elif step.modifier and not child.word:
        step.gives(Relation.HOST)
        # In "who she took a picture of", the gap is not the picture's to fill.
        if not step.parent.has("/"):
            step.gives(Relation.FILLER, Slot.HEAD, Slot.GAP)
        # Whoever makes "the decision to leave", the decision does not leave.
        if not child.has("nonfinite"):
            step.gives_subject(Slot.HEAD)


def _verb_phrase(step: Step) -> None:
    child, after_object = step.child, "object" in step.seen
    step.seen.discard("object")
    if child.kind in (Kind.VERB, Kind.AUXILIARY):
        _verb(step)
    elif child.kind is Kind.VERB_PHRASE and ("auxiliary" in step.seen or "head" not in step.seen):
        step.gives(Relation.MARKER, Slot.MARKER)
        step.drops |= set(OWED)
        step.pass_up(*OWED)
        step.seen.discard("auxiliary")
        step.heads()
    elif child.kind in (Kind.VERB_PHRASE, Kind.CLAUSE):
        if after_object:
            step.gives_subject(Slot.OBJECT)
        else:
            step.pass_up(Slot.ACTIVE, Slot.PASSIVE)
    elif step.modifier:
        if step.may_end or "auxiliary" not in step.seen:
            step.gives(Relation.HOST)
            step.takes(Relation.BY_AGENT, Slot.HEAD, Slot.BY)
    elif child.kind in (Kind.NOUN_PHRASE, Kind.NOUN) and not child.has("predicate"):
        step.takes(Relation.SECOND_OBJECT if after_object else Relation.OBJECT)
        step.store(Slot.OBJECT)
        step.seen.add("object")
    if "object" not in step.seen:
        step.drops.add(Slot.OBJECT)


def _verb(step: Step) -> None:
    if step.child.kind is Kind.AUXILIARY:
        step.store(Slot.MARKER)
        step.seen.add("auxiliary")
        if not step.child.has("^(BE|AUX)"):
            return
    else:
        step.gives(Relation.MARKER, Slot.MARKER)
        step.seen.discard("auxiliary")
    passive = step.child.has(r"passive|^VBN$")
    step.drops |= {Slot.ACTIVE, Slot.PASSIVE}
    if "subject" in step.seen:
        step.gives(Relation.PASSIVE_SUBJECT if passive else Relation.SUBJECT, Slot.SUBJECT)
    else:
        step.store(Slot.PASSIVE if passive else Slot.ACTIVE)
    step.has_the_gap()
    step.heads()
    step.seen.add("verb")


def _clause(step: Step) -> None:
    child = step.child
    if child.kind is Kind.AUXILIARY:
        step.store(Slot.MARKER)
    elif child.kind is Kind.VERB_PHRASE:
        step.gives(Relation.MARKER, Slot.MARKER)
        if "subject" in step.seen:
            step.gives_subject(Slot.SUBJECT)
        else:
            step.pass_up(Slot.ACTIVE, Slot.PASSIVE)
        step.store(Slot.HEAD)
    elif child.name == step.parent.name:
        step.pass_up(*OWED)
        step.store(Slot.HEAD)
    elif step.modifier:
        if step.may_end:
            step.gives(Relation.HOST)
    elif child.kind in (Kind.NOUN_PHRASE, Kind.NOUN) and not step.may_end:
        step.store(Slot.SUBJECT)
        step.seen.add("subject")


def _subordinate(step: Step) -> None:
    """Its head is the word that opens it, as a preposition is of its phrase."""
    child = step.child
    if child.kind in (Kind.CLAUSE, Kind.VERB_PHRASE):
        step.takes(Relation.COMPLEMENT)
        if "filler" in step.seen:
            step.gives_subject(Slot.SUBJECT)
            step.gives(Relation.FILLER, Slot.SUBJECT, Slot.GAP)
        else:
            step.pass_up(*OWED)
        step.seen.clear()
    elif child.kind is Kind.SUBORDINATE:
        step.pass_up(*OWED)
        step.store(Slot.HEAD)
    elif child.kind is Kind.NOUN_PHRASE and not child.has("^WH"):
        step.store(Slot.SUBJECT)
        step.seen.add("subject")
    elif child.kind is not Kind.PUNCTUATION:
        step.store(Slot.HEAD)
        if child.has("^WHNP") and (step.parent.has(r"\.wh|^SBARQ") or child.has("whose")):
            step.store(Slot.SUBJECT)
            step.seen.add("filler")


def _prepositional(step: Step) -> None:
    child = step.child
    if child.kind in (Kind.NOUN_PHRASE, Kind.NOUN):
        step.takes(Relation.COMPLEMENT)
        if "by" in step.seen:
            step.store(Slot.BY)
        step.seen.clear()
    elif child.word and child.kind is not Kind.PUNCTUATION:
        step.store(Slot.HEAD)
        step.has_the_gap()
        step.seen = {"by"} if child.has(r"\bby\b") else set()


def _modifier(step: Step) -> None:
    if step.child.kind is Kind.PUNCTUATION:
        return
    if step.child.word or step.child.kind is step.parent.kind:
        step.store(Slot.HEAD)
    elif step.modifier:
        step.gives(Relation.HOST)


_RULES: dict[Kind, Callable[[Step], None]] = {
    Kind.NOUN_PHRASE: _noun_phrase,
    Kind.VERB_PHRASE: _verb_phrase,
    Kind.CLAUSE: _clause,
    Kind.SUBORDINATE: _subordinate,
    Kind.PREPOSITIONAL: _prepositional,
    Kind.ADVERBIAL: _modifier,
    Kind.ADJECTIVAL: _modifier,
    Kind.CONJUNCTION: _modifier,
}
