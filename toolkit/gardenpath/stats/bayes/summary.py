"""A summary that reads like brms's, with anything that is wrong at its top."""

import pandas as pd

from gardenpath.stats.bayes.intervals import natural_scale
from gardenpath.stats.bayes.sampling import WARMUP, Chains
from gardenpath.stats.summary import Summary, Table, aligned, left_out

HEADINGS = ["Estimate", "Est.Error", "l-95% CI", "u-95% CI", "Rhat", "Bulk_ESS", "Tail_ESS"]
UNITS = {"ms": "the response's own units (ms for a time)", "probability": "probability"}


def summarise(
    chains: Chains, fixed: pd.DataFrame, spreads: pd.DataFrame, problems: list[str]
) -> Summary:
    """`spreads` is indexed by brms's names."""
    model, sampling = chains.density.model, chains.sampling
    design, fixed = model.design, fixed.set_index("term")
    family = "linear" if model.sigma else "binomial (logit)"
    title = f"Bayesian {family} mixed model, sampled by NUTS"
    about = {"Formula": str(design.formula)}
    if design.success:
        about["Success"] = f"{design.formula.response} is {design.success}"
    about |= {
        "Number of obs": str(len(design.response)),
        "Groups": "; ".join(f"{group.name}, {group.size}" for group in design.groups) or "none",
        "Draws": f"{sampling.chains} chains of {sampling.draws}, each after {WARMUP} of warm-up; "
        f"{chains.divergences} divergent",
    }
    priors = [
        [name, prior, "(default)" if default else ""]
        for name, prior, default in model.table().itertuples(index=False)
    ]
    tables = {
        "Fixed effects": _table(fixed),
        **_in_units(fixed, natural_scale(model)),
        **({"Standard deviations and correlations": _table(spreads)} if len(spreads) else {}),
        "Priors": Table([["Parameter", "Prior", ""], *priors], 3),
    }
    paragraphs = [
        *problems,
        "\n".join([title, *(f"{name}: {text}" for name, text in about.items())]),
        *(f"{name}:\n{aligned(table.rows, table.left)}" for name, table in tables.items()),
        *left_out(design),
    ]
    summary = Summary("\n\n".join(paragraphs))
    warnings = (["Warning", problem] for problem in problems)
    facts = Table([*warnings, ["Model", title], *map(list, about.items())], 2)
    summary.parts, summary.remarks = (facts, *tables.values()), tuple(left_out(design))
    return summary


def _in_units(fixed: pd.DataFrame, scale: tuple[str, object] | None) -> dict[str, Table]:
    if not scale:
        return {}
    unit = scale[0]
    cells = fixed[[unit, f"{unit}_lower", f"{unit}_upper"]].map("{:#.4g}".format)
    rows = [["", f"Median {unit}", *HEADINGS[2:4]], *map(list, cells.itertuples())]
    return {f"In {UNITS[unit]}, each effect as a step of 1 about the mean": Table(rows, 1)}


def _table(table: pd.DataFrame) -> Table:
    rows = [
        [
            str(name),
            *(f"{row[column]:#.4g}" for column in ("estimate", "se", "lower", "upper")),
            *(f"{row['rhat']:.3f}", f"{row['ess']:.0f}", f"{row['ess_tail']:.0f}"),
        ]
        for name, row in table.iterrows()
    ]
    return Table([["", *HEADINGS], *rows], 1)
