"""An R script that refits a study's models in lme4 or brms.

R reads every cell as text, and then gives each column the type, levels and coding of the fit.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from gardenpath.report.brms_script import refit_in_brms
from gardenpath.report.r_code import (
    derived_contrasts,
    evaluated,
    is_default,
    quoted_names,
    r_matrix,
    r_text,
    r_texts,
)
from gardenpath.stats.bayes.posterior import Posterior
from gardenpath.stats.design import Design
from gardenpath.stats.factors import LOGICAL, level_name
from gardenpath.stats.formula import Formula, RandomTerm
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.variables import bare_column, columns_of, find_column
from gardenpath.tables.formulas import as_text

if TYPE_CHECKING:
    from gardenpath.stats.model import MixedResults

R_FAMILIES = {"gamma": "Gamma", "inverse-gaussian": "inverse.gaussian"}
# These skip missing values in a formula. R's have to be told to.
STATISTICS = {"mean": "base", "min": "base", "max": "base", "median": "stats", "sd": "stats"}
CANONICAL = {("binomial", "logit"), ("poisson", "log")}  # where glmer's likelihood is ours


def _cell(value: object) -> str:
    """As the CSV file has it."""
    return as_text(value.replace("\r", "\n")) if isinstance(value, str) else str(value)


def _factor(cells: str, values: pd.Series, levels: tuple[str, ...], ordered: bool) -> str:
    distinct = values.dropna().drop_duplicates().tolist()
    written = {level_name(value): _cell(value) for value in distinct}
    spellings = [written.get(level, level) for level in levels]
    arguments = [cells, f"levels = {r_texts(spellings)}"]
    if spellings != list(levels):
        arguments.append(f"labels = {r_texts(levels)}")
    if ordered:
        arguments.append("ordered = TRUE")
    return f"factor({', '.join(arguments)})"


def _columns(design: Design) -> Iterator[str]:
    formula, description = design.formula, design.description
    bare = {bare_column(name): variable for name, variable in description.variables.items()}
    for name in dict.fromkeys(c for variable in formula.variables for c in columns_of(variable)):
        column, kind = find_column(design.data, name), description.evaluator.types.get(name)
        target, cells = f"d[[{r_text(name)}]]", f"trimws(cells[[{r_text(_cell(column))}]])"
        variable = bare.get(name)
        if kind is None:  # only a grouping factor
            yield f"{target} <- {cells}"
        elif kind.levels is None:
            yield f"{target} <- as.numeric({cells})"
        elif kind.levels == LOGICAL:
            yield f"{target} <- as.logical({cells})"
            if name == bare_column(formula.response):
                yield f"{target} <- as.numeric({target})"
        else:
            levels = variable.levels if variable and variable.levels else kind.levels
            yield f"{target} <- {_factor(cells, design.data[column], levels, kind.ordered)}"
        if variable and variable.coding and not is_default(design, variable.name):
            yield f"contrasts({target}) <- {r_matrix(variable.coding)}"


def _spelt_out(design: Design) -> tuple[Formula, list[str]]:
    """The formula as R's packages need it, and the lines that make its new columns."""
    formula, lines, random = design.formula, [], []
    for number, term in enumerate(formula.random, 1):
        if not term.diagonal:
            random.append(term)
            continue
        terms = str(replace(formula, response="", fixed=term.terms, random=(), offsets=()))
        lines.append(f"f <- as.formula({r_text(quoted_names(design, terms))})")
        lines.append("z <- model.matrix(f, model.frame(f, d, na.action = na.pass))")
        width = len(design.description.columns(term.terms, design.values, len(design.prior)).names)
        for at in range(1, width + 1):
            name = f".z{number}.{at}"
            lines.append(f"d[[{r_text(name)}]] <- z[, {at}]")
            random.append(RandomTerm(((f"`{name}`",),), term.group))
    for name in (name for name in STATISTICS if re.search(rf"\b{name}\(", str(formula))):
        lines.append(f"{name} <- function(x, ...) {STATISTICS[name]}::{name}(x, na.rm = TRUE)")
    if isinstance(design.family, Ordinal):
        rating = f"factor({evaluated(design, formula.response)}, {r_texts(design.family.levels)})"
        lines.append(f'd[[".rating"]] <- {rating}')
        formula = replace(formula, response=".rating")
    if formula.weights:
        lines.append(f'd[[".weights"]] <- {evaluated(design, formula.weights)}')
    return replace(formula, random=tuple(random)), lines


def _fitter(fit: "MixedResults") -> tuple[str, list[str]]:
    """The R function that maximises the same likelihood, and its own arguments."""
    family, link, mixed = fit.model.family, fit.model.link, bool(fit.design.groups)
    if fit.gaussian:
        options = [f"REML = {LOGICAL[not fit.model.ml]}", 'control = lmerControl("bobyqa")']
        return ("lmer", options) if mixed else ("lm", [])
    if family == "ordinal":
        return "ordinal::clmm" if mixed else "ordinal::clm", [f"link = {r_text(link)}"]
    chosen = [f"family = {R_FAMILIES.get(family, family)}({r_text(link)})"]
    if not mixed:
        return "glm", chosen
    if family == "inverse-gaussian" or (family, link) in CANONICAL:
        return "glmer", [*chosen, 'control = glmerControl("bobyqa")']
    # glmmTMB needs a start where every mean is positive.
    start = f"start = list(beta = c({', '.join(map(repr, fit.params.tolist()))}))"
    return "glmmTMB::glmmTMB", chosen if link in ("log", "probit") else [*chosen, start]


def _refit(name: str, fit: "MixedResults") -> Iterator[str]:
    design = fit.design
    formula, lines = _spelt_out(design)
    yield from lines
    arguments = [f"as.formula({r_text(quoted_names(design, str(formula)))})", "data = d"]
    if formula.weights:
        arguments.append("weights = .weights")
    arguments += derived_contrasts(design, design.formula.fixed)
    function, options = _fitter(fit)
    if fit.model.family == "inverse-gaussian" and design.groups:
        yield "# glmer's likelihood for this family is another approximation, and its SDs differ."
    yield f"fits[[{r_text(name)}]] <- {function}({', '.join([*arguments, *options])})"


def r_script(
    fits: Mapping[str, "MixedResults | Posterior"],
    rows: Mapping[str, str],
    data_file: str,
    simulated: bool,
) -> str:
    lines = ["# Refits the study's models. Run it in this folder: Rscript refit.R"]
    if simulated:
        lines.append("# The reading times are SIMULATED.")
    lines += [
        "library(lmerTest)",
        "library(splines)",
        f'merged <- read.csv({r_text(data_file)}, colClasses = "character", na.strings = "",',
        '                   check.names = FALSE, encoding = "UTF-8")',
        "fits <- list()",
    ]
    for name, fit in fits.items():
        lines += [
            "",
            f"cells <- merged[merged[[{r_text(rows[name])}]] == 1, ]",
            "d <- cells[0]",
            *_columns(fit.design),
            *(refit_in_brms(name, fit) if isinstance(fit, Posterior) else _refit(name, fit)),
        ]
    return "\n".join([*lines, "", "print(lapply(fits, summary))", ""])
