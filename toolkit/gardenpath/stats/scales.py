"""From the linear predictor back to the units of the data, through the link and then through
whatever the formula did to the response."""

import ast
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gardenpath.errors import InputError
from gardenpath.stats.design import Design
from gardenpath.stats.families import Binomial
from gardenpath.stats.kernels import Floats
from gardenpath.stats.links import LOG, Logit
from gardenpath.stats.ordinal import Ordinal
from gardenpath.stats.solver import Estimates
from gardenpath.stats.variables import syntax

Step = Callable[[np.ndarray], np.ndarray]
_UNDO: dict[str, Step] = {
    "I": np.positive,
    "log": np.exp,
    "log2": np.exp2,
    "log10": lambda value: 10**value,
    "log1p": np.expm1,
    "exp": np.log,
    "sqrt": np.square,
}
_LOG_BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}
IMAGINARY = 1e-30  # a complex step gives a derivative with no rounding


def _constant(node: ast.expr) -> float | None:
    try:
        return float(ast.literal_eval(node))
    except (ValueError, TypeError):
        return None


def _last_step(node: ast.expr, names: dict[str, str]) -> tuple[Step, ast.expr] | None:
    """What undoes the outermost operation, and what that operation was applied to."""
    match node:
        case ast.Call(func=ast.Name(id=key), args=[inner], keywords=[]) if names[key] in _UNDO:
            return _UNDO[names[key]], inner
        case ast.Call(func=ast.Name(id=key), args=[inner, given]) if names[key] == "log":
            return (lambda value: base**value, inner) if (base := _constant(given)) else None
        case ast.UnaryOp(op=ast.USub(), operand=inner):
            return np.negative, inner
        case ast.BinOp(left=inner, op=op, right=right) if (number := _constant(right)) is not None:
            after: dict[type, Step] = {
                ast.Add: lambda value: value - number,
                ast.Sub: lambda value: value + number,
                ast.Mult: lambda value: value / number,
                ast.Div: lambda value: value * number,
                ast.Pow: lambda value: value ** (1 / number),
            }
            return after[type(op)], inner
        case ast.BinOp(left=left, op=op, right=inner) if (first := _constant(left)) is not None:
            before: dict[type, Step] = {
                ast.Add: lambda value: value - first,
                ast.Sub: lambda value: first - value,
                ast.Mult: lambda value: value / first,
                ast.Div: lambda value: first / value,
                ast.Pow: lambda value: np.log(value) / np.log(first),
            }
            return before[type(op)], inner
    return None


def response_inverse(response: str) -> Step | None:
    """For log(rt), -1000/rt and the like: the function that gives rt back."""
    (node, names), steps = syntax(response), []
    while not isinstance(node, ast.Name):
        if (found := _last_step(node, names)) is None:
            return None
        steps.append(found[0])
        node = found[1]

    def inverse(values: Floats) -> Floats:
        for step in steps:
            values = step(values)
        return values

    return inverse


@dataclass(frozen=True)
class Measured:
    """Values in the data's units, and their derivatives."""

    values: Floats
    in_eta: Floats
    in_shape: Floats


def measured(fit: Estimates, eta: Floats, transformed: bool = False) -> Measured:
    """With `transformed`, only the link is undone."""
    family, shape, response = fit.family, fit.solution.shape, fit.design.formula.response
    mean, (in_eta, in_shape) = family.mean(eta, shape), family.mean_slopes(eta, shape)
    if transformed or isinstance(family, Binomial | Ordinal):
        return Measured(mean, in_eta, in_shape)
    if (inverse := response_inverse(response)) is None:
        raise InputError(
            f"'{response}' cannot be turned back into the units of a column. Leave out the "
            "response scale, or transform the column with logs, roots and arithmetic only."
        )
    with np.errstate(invalid="ignore"):
        slope = inverse(mean + IMAGINARY * 1j).imag / IMAGINARY
        return Measured(inverse(mean), in_eta * slope, in_shape)


def log_base(design: Design) -> float:
    """The base in which a difference of η is the log of a ratio, or of an odds ratio."""
    link, (node, names) = design.family.link, syntax(design.formula.response)
    if isinstance(link, Logit) or link == LOG and isinstance(node, ast.Name):
        return np.e
    match node:
        case ast.Call(func=ast.Name(id=key), args=[_], keywords=[]) if link.name == "identity":
            if names[key] in _LOG_BASES:
                return _LOG_BASES[names[key]]
    raise InputError("Ratios need a log or logit link, or a response such as log(rt).")


def scale_name(design: Design) -> str:
    """What the linear predictor measures, in words."""
    response, link = design.formula.response, design.family.link.name
    odds = "log-odds" if link == "logit" else link
    if isinstance(design.family, Ordinal):
        return f"the {odds} of a higher {response}"
    if design.trials is not None:
        return f"the {odds} of a success in {response}"
    if design.success:
        return f"the {odds} that {response} is {design.success}"
    return response if link == "identity" else f"the {link} of the mean of {response}"
