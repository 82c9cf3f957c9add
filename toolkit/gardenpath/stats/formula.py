"""An lme4 formula as fixed terms and random terms. No part of it is ever run as code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser

from gardenpath.errors import InputError

Term = tuple[str, ...]  # its variables; the intercept has none
NAME = r"`[^`]+`|(?:splines::)?(?:[^\W\d]|\.(?!\d))[\w.]*"
HIGHEST_POWER = 8


@dataclass(frozen=True)
class RandomTerm:
    terms: tuple[Term, ...]
    group: Term
    diagonal: bool = False  # no column is correlated with another, not even within a factor

    def __str__(self) -> str:
        written = f"({_written(self.terms)} | {':'.join(self.group)})"
        return f"diag{written}" if self.diagonal and any(self.terms) else written


@dataclass(frozen=True)
class Formula:
    response: str
    fixed: tuple[Term, ...]
    random: tuple[RandomTerm, ...]
    offsets: tuple[str, ...] = ()
    weights: str | None = None  # given beside the formula's text

    @property
    def systematic(self) -> tuple[Term, ...]:
        """The fixed terms, and then a term for each offset."""
        return (*self.fixed, *((offset,) for offset in self.offsets))

    @property
    def predictors(self) -> list[str]:
        return variables_in([*self.systematic, *(term for r in self.random for term in r.terms)])

    @property
    def grouping(self) -> list[str]:
        return variables_in(r.group for r in self.random)

    @property
    def variables(self) -> list[str]:
        names = [self.response, *self.predictors, *self.grouping, self.weights]
        return list(dict.fromkeys(filter(None, names)))

    def __str__(self) -> str:
        return (
            f"{self.response} ~ {' + '.join([_written(self.systematic), *map(str, self.random)])}"
        )


def variables_in(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(variable for term in terms for variable in term))


def _written(terms: tuple[Term, ...]) -> str:
    names = [":".join(term) for term in terms if term]
    return " + ".join(names or ["1"]) if () in terms else " + ".join(["0", *names])


@lru_cache(maxsize=256)
def parse_formula(text: str, split_factors: bool = False) -> Formula:
    """With `split_factors`, (terms || group) means diag(terms | group)."""
    sides = split(text, "~")
    if len(sides) != 2 or not all(side.strip() for side in sides):
        raise InputError(f"The formula '{text}' needs the form 'response ~ terms'.")
    fixed: list[str] = []
    random: list[RandomTerm] = []
    for part in split(sides[1], "+"):
        opening = re.match(r"\s*(diag\s*)?\(", part)
        bars = split(part[opening.end() :], "|", closing=True) if opening else []
        if opening and len(bars) > 1:
            random += _random_terms(bars, bool(opening[1]) or split_factors and len(bars) == 3)
            fixed += filter(None, [part[opening.end() + len("|".join(bars)) + 1 :].strip()])
        else:
            fixed.append(part)
    terms = expand("+".join(fixed) or "1")
    offsets = tuple(term[0] for term in terms if len(term) == 1 and _is_offset(term[0]))
    terms = tuple(term for term in terms if len(term) != 1 or term[0] not in offsets)
    for name in variables_in([*terms, *(term for r in random for term in r.terms)]):
        if _is_offset(name):
            raise InputError(f"{name} has to stand alone among the fixed terms, after a +.")
    return Formula(_deparse(sides[0]), terms, tuple(random), offsets)


def _is_offset(variable: str) -> bool:
    return variable.partition("(")[:2] == ("offset", "(")


def _random_terms(bars: list[str], diagonal: bool) -> list[RandomTerm]:
    if len(bars) > 3 or len(bars) == 3 and bars[1] or not (bars[0].strip() and bars[-1].strip()):
        raise InputError(f"Cannot read '({'|'.join(bars)})'. Write it as (terms | group).")
    terms = expand(bars[0])
    groups = [group for group in expand(bars[-1]) if group]
    if not terms or not groups:
        raise InputError(f"'({'|'.join(bars)})' needs both a term and a grouping factor.")
    if "/" in bars[-1]:
        groups = [group[::-1] for group in groups]  # lme4 names a/b's inner factor b:a
    blocks = [(term,) for term in terms] if len(bars) == 3 and not diagonal else [terms]
    return [RandomTerm(block, group, diagonal) for group in groups for block in blocks]


def split(text: str, separator: str, closing: bool = False) -> list[str]:
    """Split outside brackets and quotes. With `closing`, stop at an unopened bracket."""
    parts, depth = [""], 0
    for piece in re.findall(r"`[^`]*`|\"[^\"]*\"|'[^']*'|.", text, re.DOTALL):
        depth += (piece == "(") - (piece == ")")
        if depth < 0:
            break
        if piece == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += piece
    if depth != -closing:
        raise InputError(f"The brackets in '{text.strip()}' do not balance.")
    return parts


def expand(text: str) -> tuple[Term, ...]:
    """R's term algebra, in R's order. The library sees only stand-ins for the variables."""
    variables: list[str] = []
    algebra, at = "", 0
    for match in re.finditer(NAME, text):
        if match.start() < at:
            continue
        end = match.end()
        if call := re.match(r"\s*\(", text[end:]):
            end += call.end() + len(split(text[end + call.end() :], "", closing=True)[0]) + 1
        variable = _deparse(text[match.start() : end])
        if variable not in variables:
            variables.append(variable)
        algebra += f"{text[at : match.start()]} v{variables.index(variable)} "
        at = end
    algebra += text[at:]
    problem = f"Cannot read '{text.strip()}' as terms joined by + - * : / and ^."
    if "|" in algebra:
        raise InputError(f"{problem} A random term stands in its own brackets: (1 | subject).")
    powers = [int(power) for power in re.findall(r"(?:\^|\*\*)\s*(\d+)", algebra)]
    if re.search(r"[^v\d\s()+*:/^-]", algebra) or max(powers, default=0) > HIGHEST_POWER:
        raise InputError(problem)
    try:
        parsed = DefaultFormulaParser().get_terms(algebra.replace("^", "**")).root
        places = [sorted(int(str(f)[1:]) for f in term.factors if f != "1") for term in parsed]
    except (FormulaicError, ValueError, AttributeError):
        raise InputError(problem) from None
    return tuple(tuple(variables[i] for i in term) for term in sorted(places, key=len))


def _deparse(text: str) -> str:
    """Space an expression as R prints it, since that is the name of its term."""
    pieces = re.findall(rf"{NAME}|\"[^\"]*\"|'[^']*'|[\d.]+(?:e[-+]?\d+)?|[=!<>]=|\*\*|\S", text)
    out = ""
    for before, piece in zip(["("] + pieces, pieces, strict=False):
        binary = bool(re.search(r"[\w.)`\"']$", before))
        if piece in ("+", "-", "*", "=", "==", "!=", "<", ">", "<=", ">=", "&", "|") and binary:
            out += f" {piece} "
        elif binary and re.match(r"[\w`]", piece):
            out += f" {piece}"
        elif re.fullmatch(r"`[^\W\d_][\w.]*`", piece):
            out += piece[1:-1]
        else:
            out += {",": ", ", "**": "^"}.get(
                piece, piece.replace("'", '"') if piece[0] == "'" else piece
            )
    return out
