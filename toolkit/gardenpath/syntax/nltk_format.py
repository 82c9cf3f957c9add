"""A user's PCFG in NLTK's format.

Preterminals whose names begin with V are split by the rule that they stand in, so that a verb's
readings compete here as they do in the bundled grammar.
"""

from collections import Counter, defaultdict
from pathlib import Path

from nltk.grammar import Nonterminal, ProbabilisticProduction, read_grammar, standard_nonterm_parser
from scipy import sparse

from gardenpath.english.relations import Kind, Symbol
from gardenpath.english.tags import Reading
from gardenpath.errors import InputError
from gardenpath.files import read_text
from gardenpath.syntax.actions import START, Arc
from gardenpath.syntax.grammar import Grammar, compile_grammar
from gardenpath.syntax.lexicon import Lexicon, lexicon_of

MOST_SYMBOLS = 4000
ROUNDING = 0.01  # as NLTK allows


def read_pcfg(path: Path) -> tuple[Grammar, Lexicon, list[tuple[Reading, Kind]]]:
    start, rules = read_rules(path)
    words: dict[str, Counter[str]] = defaultdict(Counter)
    for rule in rules:
        if _is_lexical(rule):
            words[str(rule.lhs())][rule.rhs()[0]] += rule.prob()
    phrases = {start, *(str(rule.lhs()) for rule in rules if not _is_lexical(rule))}
    tags: dict[str, tuple[Counter[str], Reading, str]] = {}  # with the name that was given

    def child(symbol: str | Nonterminal, rule: ProbabilisticProduction, at: int) -> str:
        if isinstance(symbol, str):
            tags[f"'{symbol}'"] = Counter([symbol]), Reading("word"), f"'{symbol}'"
            return f"'{symbol}'"
        name = str(symbol)
        if name in phrases:
            return name
        reading = _reading(name, rule, at)
        tags[reading.label] = words[name], reading, name
        return reading.label

    sides: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for rule in rules:
        name = str(rule.lhs())
        if not _is_lexical(rule):
            sides[name][tuple(child(s, rule, at) for at, s in enumerate(rule.rhs()))] += rule.prob()
        elif name in phrases:
            tags[f"{name} word"] = words[name], Reading(name, contested=True), name
            sides[name][(f"{name} word",)] += rule.prob()
    if len(tags) + len(sides) > MOST_SYMBOLS:
        raise InputError(f"{path}: the grammar has more than {MOST_SYMBOLS:,} symbols.")
    arcs = [arc for name in sides for arc in _trie(name, sides[name])]
    grammar = compile_grammar(arcs, start, {tag: name for tag, (_, _, name) in tags.items()})
    vocabulary = {w: i for i, w in enumerate(dict.fromkeys(w for t in tags.values() for w in t[0]))}
    matrix = sparse.lil_array((len(vocabulary), len(grammar.tags)))
    for column, tag in enumerate(grammar.tags):
        total = tags[tag][0].total()
        for word, p in tags[tag][0].items():
            matrix[vocabulary[word], column] = p / total
    lexicon = lexicon_of(list(vocabulary), matrix.tocsr(), open=False)
    meanings = [(tags[tag][1], Symbol(tags[tag][2], word=True).kind) for tag in grammar.tags]
    return grammar, lexicon, meanings


def _is_lexical(rule: ProbabilisticProduction) -> bool:
    return len(rule.rhs()) == 1 and isinstance(rule.rhs()[0], str)


def _reading(tag: str, rule: ProbabilisticProduction, at: int) -> Reading:
    if Symbol(tag, word=True).kind is not Kind.VERB:
        return Reading(tag, contested=True)
    passive = tag.upper() == "VBN"
    objects = passive + sum(str(symbol).upper() == "NP" for symbol in rule.rhs()[at + 1 :])
    detail = " ".join(map(str, rule.rhs()))
    return Reading(f"{tag} in {rule.lhs()}", detail, True, passive, objects, True)


def read_rules(path: Path) -> tuple[str, list[ProbabilisticProduction]]:
    try:
        start, rules = read_grammar(read_text(path), standard_nonterm_parser, probabilistic=True)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{path}: not a PCFG in NLTK's format. {' '.join(str(error).split())}"
        ) from None
    totals: Counter[str] = Counter()
    for rule in rules:
        totals[str(rule.lhs())] += rule.prob()
        if not rule.rhs():
            raise InputError(
                f"{path}: {rule.lhs()} has an empty rule. Write the grammar without any."
            )
    for name, total in totals.items():
        if abs(total - 1) > ROUNDING:
            raise InputError(
                f"{path}: the probabilities of the rules for {name} sum to {total:g}, not 1."
            )
    for symbol in (start, *(symbol for rule in rules for symbol in rule.rhs())):
        if isinstance(symbol, Nonterminal) and str(symbol) not in totals:
            raise InputError(f"{path}: {symbol} has no rules. If it is a word, put it in quotes.")
    return str(start), [rule for rule in rules if rule.prob() > 0]


def _trie(parent: str, sides: Counter[tuple[str, ...]]) -> list[Arc]:
    mass: Counter[tuple[str, ...]] = Counter()
    for side, p in sides.items():
        for length in range(len(side) + 1):
            mass[side[:length]] += p
    name = {prefix: repr(prefix) if prefix else START for prefix in mass}
    steps = [
        Arc(parent, name[s[:-1]], s[-1], name[s], p / mass[s[:-1]]) for s, p in mass.items() if s
    ]
    return steps + [Arc(parent, name[s], "", "", p / mass[s]) for s, p in sides.items()]
