"""The bundled grammar's tags, and the reading that each one gives its word.

A main verb's tag is its form and its frame, as in `VBD:clause`, so P(frame | verb) is part of the
lexicon and the tag binds what follows it.
"""

from dataclasses import dataclass

PASSIVE = "VBN.passive"
FINITE = ("VBD", "VBZ", "VBP")
FORMS = (*FINITE, "VB", "VBG", "VBN", PASSIVE)
ANY_WORD = "ANY"
DAYS = ("yesterday", "today", "tonight", "tomorrow")  # bare nouns that are hardly ever objects
DAY = "NN.bare.day"
PARTICIPIAL = "JJ.ed"  # an adjective that looks like a past tense
CONTENT_NOUN = "NN.content"  # takes a clause with no gap, as "fact" does
AUXILIARY = "auxiliary"
PRO_VERB = ".do"  # marks the form of the verb in "what she did", which stands for a verb phrase
PRO_VERBS = {"VB": "do", "VBP": "do", "VBZ": "does", "VBD": "did", "VBG": "doing", "VBN": "done"}
REFLEXIVE_TAGS = {"sg": "PRP.himself", "pl": "PRP.themselves"}
DEPENDENT_TAGS = (*REFLEXIVE_TAGS.values(), "DT.no", "DT.any", "RB.ever")

# Each frame's complements: Noun phrase, Clause, Infinitive, Gerund, Predicate.
FRAMES = {
    "intransitive": "",
    "prepositional": "",
    "object": "N",
    "two_objects": "NN",
    "clause": "C",
    "that_clause": "C",
    "wh_clause": "C",
    "object_clause": "NC",
    "infinitive": "I",
    "gerund": "G",
    "object_infinitive": "NI",
    "predicate": "P",
    "object_predicate": "NP",
}
PASSIVE_FRAMES = tuple(frame for frame, wants in FRAMES.items() if wants.startswith("N"))


@dataclass(frozen=True)
class Reading:
    """What an interpretation says of one word. `detail` shows only from the next word on."""

    form: str
    detail: str = ""
    verb: bool = False
    passive: bool = False
    objects: int = 0  # counting the one that a passive makes its subject
    contested: bool = False  # whether a word that can have it is followed as an ambiguity

    @property
    def takes_complement(self) -> bool:
        return self.verb and self.detail not in ("intransitive", "no object")

    @property
    def finite(self) -> bool:
        return self.form == _ACTIVE[True]

    @property
    def label(self) -> str:
        if self.detail == AUXILIARY:
            return f"{self.form.replace('main', 'finite')}, {AUXILIARY}"
        return f"{self.form}, {self.detail}" if self.detail else self.form


NOUN = Reading("noun")
OTHER = Reading("not a verb")
UNPARSED = Reading("no analysis")

_DETAILS = {
    "": "intransitive",
    "N": "direct object",
    "NN": "two objects",
    "C": "sentential complement",
    "NC": "object and clause",
    "I": "verbal complement",
    "G": "verbal complement",
    "NI": "object and complement",
    "P": "predicate",
    "NP": "object and complement",
}
_ACTIVE = {True: "main verb", False: "non-finite verb"}
_PASSIVE_DETAILS = {"N": "no object", "NN": "with an object"}
_JOINS = {"CC.NP": "noun phrases", "CC.VP": "verb phrases", "CC.S": "clauses", "CC": "other words"}


def frame_in(tag: str) -> str:
    """A main verb's frame, and "" for any other tag."""
    return tag.partition(":")[2]


def reading(tag: str) -> Reading:
    if frame := frame_in(tag):
        form, wants = tag.partition(":")[0].removesuffix(PRO_VERB), FRAMES[frame]
        if form == PASSIVE:
            detail = _PASSIVE_DETAILS.get(wants, "with a complement")
            return Reading("passive participle", detail, True, True, wants.count("N"), True)
        return Reading(
            _ACTIVE[form in FINITE], _DETAILS[wants], True, False, wants.count("N"), True
        )
    if tag.startswith(("HAVE.", "DO.")):
        # Whether "had" has an object or a verb after it is as open at first as any frame.
        finite = tag.endswith((".sg", ".pl", ".past"))
        return Reading(_ACTIVE[finite], AUXILIARY, True, False, 0, True)
    if tag in _JOINS:
        return Reading("conjunction", f"joining {_JOINS[tag]}", contested=True)
    if tag == ANY_WORD:
        return UNPARSED
    return NOUN if tag.startswith("NN") else OTHER


_CLOSED = {
    "DT": {
        "the": "the",
        "a an another each every": "a",
        "this that": "this",
        "these those": "these",
        "no neither": "no",
        "any": "any",
    },
    "PRP": {
        "i": "I",
        "he she": "he",
        "we they": "we",
        "it": "it",
        "you": "you",
        "himself herself itself": "himself",
        "themselves": "themselves",
    },
    "JJ": {"many several few much": "quantity"},
    "IN": {"of": "of", "by": "by"},
    "RB": {"not n't": "not", "ever": "ever", "much all further little": "quantity"},
    "WDT": {"that": "that"},
    "WP": {"what": "what"},
    "WRB": {"when whenever": "when"},
}
_SPLITS = {
    (tag, word): f"{tag}.{name}"
    for tag, groups in _CLOSED.items()
    for words, name in groups.items()
    for word in words.split()
}
_MERGED = {"NNPS": "NNP", "FW": "NNP", "JJS": "JJ", "RBS": "RBR", "LS": "CD", "AFX": "JJ"}
_NUMBER = {"VBZ": "sg", "VBP": "pl", "VBD": "past", "VB": "base", "VBG": "ing", "VBN": "perfect"}


def word_tag(penn: str, word: str) -> str:
    """A Penn tag, split where function words of one tag go in different places."""
    if penn == "JJ" and len(word) > 4 and word.endswith("ed") and not word.endswith("eed"):
        return PARTICIPIAL
    return _SPLITS.get((penn, word.lower()), _MERGED.get(penn, penn))


def subordinator_tag(word: str) -> str:
    return {"that": "IN.that", "if": "IN.if", "whether": "IN.if"}.get(
        word.lower(), "IN.subordinator"
    )


def inflection(penn: str, word: str) -> str:
    """How a verb agrees, or which non-finite form it has."""
    return {"was": "sg", "were": "pl"}.get(word.lower()) or _NUMBER[penn]


def frame_of(complements: str, clause: str, prepositional: bool) -> str | None:
    """The frame with these complements; `clause` names the kind of a lone clause."""
    if not complements:
        return "prepositional" if prepositional else "intransitive"
    if complements == "C":
        return clause
    complements = complements.replace("NG", "NP")
    return next((frame for frame, wants in FRAMES.items() if wants == complements), None)
