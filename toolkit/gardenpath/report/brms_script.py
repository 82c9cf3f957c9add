"""The lines of the R script that refit a Bayesian model in brms.

brms refuses many names that lme4 takes, keeps aliased columns and has no `contrasts` argument. So
R builds the model's columns first, and brms gets them under plain names, each with its prior.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from gardenpath.report.r_code import derived_contrasts, evaluated, quoted_names, r_text
from gardenpath.stats.bayes.posterior import Posterior
from gardenpath.stats.bayes.priors import Parameter
from gardenpath.stats.description import Columns
from gardenpath.stats.design import Design, random_blocks
from gardenpath.stats.formula import Term

RESERVED = (
    "if else repeat while function for in next break TRUE FALSE NULL Inf NaN NA Intercept "
    "intercept trait sigma mu"
)


class _Frame:
    """The columns that brms gets, and the lines that make them."""

    def __init__(self, design: Design) -> None:
        self.design, self.lines = design, ["b <- d[0]"]
        self.names: dict[object, str] = {}

    def add(self, wanted: str, value: str, key: object = None) -> str:
        if (key := key or value) not in self.names:
            plain = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"[^A-Za-z0-9]", "", wanted))
            taken = [*RESERVED.split(), *self.names.values()]
            tried = (f"{plain}{number if number > 1 else ''}" for number in count(1))
            self.names[key] = next(name for name in tried if name not in taken)
            self.lines.append(f"b${self.names[key]} <- {value}")
        return self.names[key]

    def columns(self, terms: tuple[Term, ...], columns: Columns, kept: np.ndarray) -> list[str]:
        """Their names, with 1 for an intercept."""
        design = self.design
        side = replace(design.formula, response="", fixed=terms, random=(), offsets=())
        arguments = ["f", "model.frame(f, d, na.action = na.pass)"]
        arguments += derived_contrasts(design, terms)
        formula = f"as.formula({r_text(quoted_names(design, str(side)))})"
        self.lines.append(f"f <- {formula}\nx <- model.matrix({', '.join(arguments)})")
        before, names = len(self.lines), []
        for at in np.flatnonzero(kept):
            key = (columns.names[at], columns.values[:, at].tobytes())
            names.append(self.add(key[0], f"x[, {at + 1}]", key) if columns.terms[at] else "1")
        if len(self.lines) == before:
            self.lines.pop()
        return names


def _sum(names: list[str]) -> str:
    return " + ".join(names if "1" in names else ["0", *names])


def _prior(own: Parameter, coefficient: str = "", group: str = "") -> str:
    where = {"class": own.kind, "coef": coefficient, "group": group}
    named = (f'{key} = "{value}"' for key, value in where.items() if value)
    return f'brms::set_prior("{own.prior}", {", ".join(named)})'


def _response(fit: Posterior, frame: _Frame) -> tuple[str, str]:
    """The formula's left side, and the family."""
    design = fit.design
    value = evaluated(design, design.formula.response)
    if design.trials is None:
        value = value if fit.gaussian else f"as.integer(factor({value})) - 1"
        name = frame.add(design.formula.response, f"as.numeric({value})")
        return name, "gaussian" if fit.gaussian else "bernoulli"
    if design.formula.weights:
        trials = frame.add("n", evaluated(design, design.formula.weights))
        frame.lines.append(f"y <- {value}; if (is.factor(y)) y <- as.integer(y) - 1")
        successes = frame.add("successes", f"round(y * b${trials})")
    else:
        trials = frame.add("n", f"rowSums({value})")
        successes = frame.add("successes", f"{value}[, 1]")
    return f"{successes} | trials({trials})", "binomial"


def refit_in_brms(name: str, fit: Posterior) -> Iterator[str]:
    design, model, sampling = fit.design, fit.model, fit.sampling
    formula, frame = design.formula, _Frame(design)
    response, family = _response(fit, frame)
    fixed = frame.columns(formula.fixed, design.every_column, design.aliasing.kept)
    priors = [_prior(p, "" if n == "1" else n) for p, n in zip(model.fixed, fixed, strict=True)]
    parts = [_sum(fixed)]
    parts += [f"offset({frame.add('shift', evaluated(design, own))})" for own in formula.offsets]
    for group, sds, cor in zip(design.groups, model.sds, model.correlations, strict=True):
        levels = ", ".join(evaluated(design, variable) for variable in group.variables)
        label = frame.add(group.name, f'paste({levels}, sep = ":")')
        terms = [term for term in formula.random if term.group == group.variables]
        blocks = random_blocks(
            formula, group.variables, design.description, design.values, fit.nobs
        )
        names = []
        for term, block in zip(terms, blocks, strict=True):
            names += frame.columns(term.terms, block, np.ones(len(block.names), bool))
        parts += [f"({_sum(names[block])} | {label})" for block in group.slices]
        priors += [
            _prior(sd, "Intercept" if own == "1" else own, label)
            for sd, own in zip(sds, names, strict=True)
        ]
        priors += [_prior(cor, group=label)] if cor else []
    priors += [_prior(model.sigma)] if model.sigma else []
    yield from frame.lines
    yield "priors <- c(\n  " + ",\n  ".join(priors) + ")"
    yield (
        f"fits[[{r_text(name)}]] <- brms::brm({response} ~ {' + '.join(parts)},\n"
        f'  data = b, family = "{family}", prior = priors, chains = {sampling.chains}, '
        f"warmup = 1000, iter = {1000 + sampling.draws}, seed = {sampling.seed})"
    )
