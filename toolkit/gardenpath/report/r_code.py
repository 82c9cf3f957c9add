"""Pieces of R code. A user's text enters them only as a string."""

import re
from collections.abc import Iterable

import numpy as np

from gardenpath.stats.contrasts import Coding
from gardenpath.stats.design import Design
from gardenpath.stats.formula import NAME, Term, variables_in
from gardenpath.stats.variables import bare_column, columns_of


def r_text(value: str) -> str:
    """Only printable ASCII stands for itself, so that the script reads alike in every locale."""
    plain = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"{}"'.format(re.sub(r"[^ -~]", lambda c: f"\\U{{{ord(c[0]):x}}}", plain))


def r_texts(values: Iterable[str]) -> str:
    return f"c({', '.join(map(r_text, values))})"


def r_matrix(coding: Coding) -> str:
    weights = ", ".join(map(repr, coding.matrix.T.ravel().tolist()))
    names = f"list(NULL, {r_texts(coding.names)})"
    return f"matrix(c({weights}), {len(coding.matrix)}, dimnames = {names})"


def is_default(design: Design, name: str) -> bool:
    """Treatment coding of a plain factor needs no saying."""
    variable, value = design.description.variables[name], design.values[name]
    if not variable.coding or not variable.levels:
        return True
    treatment = np.array_equal(variable.coding.matrix, np.eye(len(variable.levels))[:, 1:])
    named = variable.coding.names == list(variable.levels[1:])
    return treatment and named and not getattr(value, "ordered", False)


def quoted_names(design: Design, text: str) -> str:
    """Quotes every column's name, since R has reserved words and reads escapes in a name."""
    columns = {c for variable in design.formula.variables for c in columns_of(variable)}

    def quoted(match: re.Match[str]) -> str:
        name = match[0].strip("`")
        is_column = name in columns and not re.match(r"\(| = ", text[match.end() :])
        return "`{}`".format(name.replace("\\", "\\\\")) if is_column else match[0]

    return re.sub(rf'"[^"]*"|\d[\d.]*(?:e[-+]?\d+)?|{NAME}', quoted, text)


def evaluated(design: Design, variable: str) -> str:
    return f"eval(str2lang({r_text(quoted_names(design, variable))}), d)"


def derived_contrasts(design: Design, terms: tuple[Term, ...]) -> list[str]:
    """The argument, if one is needed, that codes factors made inside the formula."""
    derived = {
        name: coding
        for name in variables_in(terms)
        if (coding := design.description.variables[name].coding)
        and not bare_column(name)
        and not is_default(design, name)
    }
    matrices = ", ".join(map(r_matrix, derived.values()))
    return [f"contrasts = setNames(list({matrices}), {r_texts(derived)})"] if derived else []
