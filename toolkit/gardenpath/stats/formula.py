"""An lme4 formula as fixed terms and random terms. No part of it is ever run as code."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser

from gardenpath.errors import InputError

Term = tuple[str, ...]  # its variables; the intercept has none
NAME = r"`[^`]+`|(?:[^\W\d]|\.(?!\d))[\w.]*"
HIGHEST_POWER = 8


@dataclass(frozen=True)
class RandomTerm:
    terms: tuple[Term, ...]
    group: Term


@dataclass(frozen=True)
class Formula:
    response: str
    fixed: tuple[Term, ...]
    random: tuple[RandomTerm, ...]

    @property
    def predictors(self) -> list[str]:
        return variables_in([*self.fixed, *(term for r in self.random for term in r.terms)])

    @property
    def grouping(self) -> list[str]:
        return variables_in(r.group for r in self.random)

    @property
    def variables(self) -> list[str]:
        return list(dict.fromkeys([self.response, *self.predictors, *self.grouping]))

    def __str__(self) -> str:
        random = [f"({_written(r.terms)} | {':'.join(r.group)})" for r in self.random]
        return f"{self.response} ~ {' + '.join([_written(self.fixed), *random])}"


def variables_in(terms: Iterable[Term]) -> list[str]:
    return list(dict.fromkeys(variable for term in terms for variable in term))


def _written(terms: tuple[Term, ...]) -> str:
    names = [":".join(term) for term in terms if term]
    return " + ".join(names or ["1"]) if () in terms else " + ".join(["0", *names])


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    sides = split(text, "~")
    if len(sides) != 2 or not all(side.strip() for side in sides):
        raise InputError(f"The formula '{text}' needs the form 'response ~ terms'.")
    fixed: list[str] = []
    random: list[RandomTerm] = []
    for part in split(sides[1], "+"):
        bars = split(part.strip()[1:], "|", closing=True) if part.strip().startswith("(") else []
        if len(bars) > 1:
            inside = "|".join(bars)
            random += _random_terms(bars)
            fixed += filter(None, [part.strip()[len(inside) + 2 :].strip()])
        else:
            fixed.append(part)
    return Formula(_deparse(sides[0]), expand("+".join(fixed) or "1"), tuple(random))


def _random_terms(bars: list[str]) -> list[RandomTerm]:
    if len(bars) > 3 or len(bars) == 3 and bars[1] or not (bars[0].strip() and bars[-1].strip()):
        raise InputError(f"Cannot read '({'|'.join(bars)})'. Write it as (terms | group).")
    terms = expand(bars[0])
    groups = [group for group in expand(bars[-1]) if group]
    if not terms or not groups:
        raise InputError(f"'({'|'.join(bars)})' needs both a term and a grouping factor.")
    if "/" in bars[-1]:
        groups = [group[::-1] for group in groups]  # lme4 names a/b's inner factor b:a
    blocks = [(term,) for term in terms] if len(bars) == 3 else [terms]
    return [RandomTerm(block, group) for group in groups for block in blocks]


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
