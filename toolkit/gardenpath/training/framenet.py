"""The arguments that FrameNet's annotators marked."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import pandas as pd

from gardenpath.training.corpus import FRAMENET_XML, framenet_units

Labels = dict[tuple[int, int], str]
# PRP is a pronoun in Penn's tags, and a preposition in the BNC's.
_NOUN = {"BNC": re.compile(r"NN|NP|PN[PIX]"), "PENN": re.compile(r"NN|NP|PP$|PRP$")}
_PASSIVE = re.compile(r"\b(is|are|was|were|be|been|being|got|get)( \w+ly| not)? $")


def framenet_arguments() -> pd.DataFrame:
    """Of verbs and nouns. A prepositional phrase's `function` is its first word."""
    rows = []
    for unit in framenet_units():
        word, _, pos = unit.attrib["name"].rpartition(".")
        if pos in ("v", "n") and word.isalpha():
            for sentence in unit.iter(FRAMENET_XML + "sentence"):
                rows += [(word, pos == "v", unit.attrib["frame"], *a) for a in _arguments(sentence)]
    return pd.DataFrame(rows, columns=["head", "is_verb", "sense", "function", "role", "noun"])


def _labels(element: Element, name: str) -> Labels:
    return {
        (int(label.attrib["start"]), int(label.attrib["end"]) + 1): label.attrib["name"]
        for layer in element.iter(FRAMENET_XML + "layer")
        if layer.get("name") == name and layer.get("rank") == "1"
        for label in layer
        if "start" in label.attrib
    }


def _arguments(sentence: Element) -> Iterator[tuple[str, str, str]]:
    text = sentence.findtext(FRAMENET_XML + "text", "")
    tagset, tags = next(
        ((name, t) for name in _NOUN if (t := _labels(sentence, name))), ("BNC", {})
    )
    tags = {span: tag.upper() for span, tag in sorted(tags.items())}
    for annotation in sentence.iter(FRAMENET_XML + "annotationSet"):
        functions, types = _labels(annotation, "GF"), _labels(annotation, "PT")
        target = min(_labels(annotation, "Target"), default=(0, 0))
        passive = tags.get(target) in ("VVN", "VBN") and _PASSIVE.search(text[: target[0]])
        for span, role in _labels(annotation, "FE").items():
            if span not in functions or types.get(span) not in ("NP", "PP"):
                continue
            function = {"Ext": "subject", "Obj": "object"}.get(functions[span], "second object")
            if types[span] == "PP":
                function = text[slice(*span)].split()[0].lower()
            elif passive and function == "subject":
                function = "passive subject"
            if head := _head(text, span, tags, _NOUN[tagset]):
                yield function, role, head


def _head(text: str, span: tuple[int, int], tags: Labels, noun: re.Pattern[str]) -> str:
    """The last noun of the span's first run of nouns."""
    head = ""
    for (start, end), tag in tags.items():
        if span[0] <= start and end <= span[1]:
            if noun.match(tag):
                head = text[start:end]
            elif tag == "POS":
                head = ""
            elif head:
                break
    return head if head.isalpha() else ""
