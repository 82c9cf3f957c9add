"""Who does what to whom, against every derivation of a small grammar."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import gardenpath as gp
from gardenpath.english.relations import Relation
from gardenpath.syntax.parser import Sentence, load_parser, parse

RULES = {
    "S": ["NP VP"],
    "NP": ["N", "NP PP", "NP RC", "NP CC NP"],
    "VP": ["V", "V NP", "VP PP", "VP CC VP"],
    "PP": ["P NP"],
    "RC": ["C VP", "C S/NP"],
    "S/NP": ["NP VP/NP"],
    "VP/NP": ["V"],
}
WORDS = {"N": "n", "V": "v", "P": "p", "C": "c", "CC": "and"}


def prefix_trees(rules, tags):
    """Each way to expand the leftmost symbol until the tags are read, as a list of its rules."""
    agenda = [((), ("S",), 0, 1.0)]
    while agenda:
        used, rest, read, p = agenda.pop()
        if read == len(tags):
            yield used, p
        elif rest and rest[0] in WORDS:
            if rest[0] == tags[read]:
                agenda.append((used, rest[1:], read + 1, p))
        elif rest:
            agenda += [
                ((*used, side), (*side.split(), *rest[1:]), read, p * q)
                for side, q in rules[rest[0]].items()
                if p * q > 1e-13
            ]


def links_of(used, length):
    """Written apart from the marks: a phrase gives its head, and its verbs that lack something."""
    sides, links, position = iter(used), [], iter(range(length))

    def phrase(symbol):
        if symbol in WORDS:
            at = next(position, None)
            return at, [(Relation.SUBJECT, at)] if symbol == "V" and at is not None else []
        side = next(sides, "")
        parts = [phrase(child) for child in side.split()]
        if not parts:
            return None, []
        heads, lacking = [part[0] for part in parts], [v for part in parts for v in part[1]]
        if symbol == "VP/NP":
            return heads[0], [*lacking, (Relation.FILLER, heads[0])]
        if symbol in ("S", "S/NP"):
            links.extend((r, v, heads[0]) for r, v in lacking if r == Relation.SUBJECT)
            return heads[1], [(r, v) for r, v in lacking if r == Relation.FILLER]
        if side in ("NP PP", "VP PP", "NP RC"):
            links.append((Relation.HOST, heads[1], heads[0]))
        if side == "NP RC":
            links.extend((r, v, heads[0]) for r, v in lacking)
            return heads[0], []
        if side == "V NP":
            links.append((Relation.OBJECT, *heads))
        if symbol in ("PP", "RC"):
            links.append((Relation.COMPLEMENT, *heads))
        if "CC" in side:
            links.append((Relation.FIRST_CONJUNCT, heads[1], heads[0]))
            links.append((Relation.SECOND_CONJUNCT, heads[1], heads[2]))
        return heads[0], lacking

    phrase("S")
    return [link for link in links if None not in link]


@pytest.mark.parametrize(
    "text", ["n v n p n p", "n p n c v", "n c v and v", "n c n v v n", "n v n and n"]
)
def test_links_equal_enumeration_at_every_word(write, text):
    rng, rules = np.random.default_rng(list(text.encode())), {}
    for parent, sides in RULES.items():
        # Left recursion is rare, so that few derivations are left out of the enumeration.
        weights = rng.uniform(0.5, 1, len(sides)) * [
            0.02 if s.startswith(parent) else 1 for s in sides
        ]
        rules[parent] = dict(zip(sides, weights / weights.sum(), strict=True))
    lines = [f"{a} -> {side} [{p:.17f}]" for a in rules for side, p in rules[a].items()]
    lines += [f"{tag} -> '{word}' [1.0]" for tag, word in WORDS.items()]
    path = write("small.pcfg", "\n".join(lines))
    tags = [{w: tag for tag, w in WORDS.items()}[word] for word in text.split()]
    found = parse(load_parser(path), [Sentence(tuple(text.split()), "")], interpret=True).found
    for now in range(len(tags)):
        expected, total = Counter(), 0
        for used, p in prefix_trees(rules, tags[: now + 1]):
            total += p
            expected.update(dict.fromkeys(links_of(used, now + 1), p))
        ours = {(r, a, b): p for at, r, a, b, p in found.tolist() if at == now}
        assert ours == pytest.approx({k: p / total for k, p in expected.items()}, abs=1e-5)


def test_the_flows_that_are_not_followed_change_little():
    parser = load_parser()
    text = "the guide who we met in the town said the map showed a path that led past the mill"
    words = [(parser.lexicon.row(word, False), True) for word in text.split()]
    found = []
    for cutoffs in (parser.chart().cutoffs, (1e-13, 1e-13)):
        _, tags, links = replace(parser.chart(), cutoffs=cutoffs).read([words], parser.classes)
        found.append((tags, {link[:4]: link[4] for link in links.tolist()}))
    (tags, links), (all_tags, all_links) = found
    assert tags == pytest.approx(all_tags, abs=2e-3)
    assert {key: links.get(key, 0) for key in all_links} == pytest.approx(all_links, abs=2e-3)


def roles(sentence):
    rows = gp.explain(sentence).query("preferred and choice == 'reading'")
    last = rows.drop_duplicates("pivot_position", keep="last")
    return dict(
        zip(last["pivot"], last["roles"].str.replace(r" \(.*?\)", "", regex=True), strict=True)
    )


@pytest.mark.parametrize(
    ("sentence", "verb", "expected"),
    [
        (
            "The reporter that the senator attacked admitted it.",
            "attacked",
            "senator = agent, reporter = patient",
        ),
        (
            "The reporter that the senator attacked admitted it.",
            "admitted",
            "reporter = agent, it = patient",
        ),
        ("The thief was arrested by the sheriff.", "arrested", "thief = patient, sheriff = agent"),
        ("The girl opened the door and ate the cake.", "ate", "girl = agent, cake = patient"),
        ("The aunt gave the boy a book.", "gave", "aunt = agent, boy = recipient, book = patient"),
        ("The boy was given a book.", "given", "boy = recipient, book = patient"),
        (
            "The owner of the dogs tried to sell the house.",
            "sell",
            "owner = agent, house = patient",
        ),
        ("The judge told the clerk to fetch the file.", "fetch", "clerk = agent, file = patient"),
    ],
)
def test_each_verb_knows_who_does_what(sentence, verb, expected):
    assert roles(sentence)[verb] == expected
