"""Commands on mixed models."""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import gardenpath
from gardenpath.cli.app import (
    Jobs,
    Scheduler,
    Seed,
    app,
    argument,
    check_output,
    listed,
    option,
    pairs,
)
from gardenpath.errors import InputError, choose

Family = Annotated[str, option("gaussian, binomial, gamma, inverse-gaussian, poisson or ordinal.")]
Link = Annotated[
    str | None, option("log, identity or inverse; logit or probit. Default: the first.")
]
Weights = Annotated[str | None, option("A column of weights, or of trials for a proportion.")]


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_for_json, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


@dataclass(frozen=True)
class Means:
    """The options that ask for means, trends and contrasts of them."""

    factors: list[str]
    by: list[str]
    at: dict[str, str]
    scale: str
    test: str | None
    trend: str | None
    adjust: str | None

    def __post_init__(self) -> None:
        choose(self.scale, ("link", "response", "ratio"), "scale")
        if not (self.factors or self.trend) and (self.by or self.at or self.scale != "link"):
            raise InputError("--by, --at and --scale need --means or --trends.")
        if self.test and not self.factors:
            raise InputError("--test compares means, so name their factors with --means.")

    def tables(self, result: Any) -> tuple[dict[str, Any], dict[str, str]]:
        """By name, and a remark on what the first averages over."""
        if not (self.factors or self.trend):
            return {}, {}
        cells = [*self.factors, *self.by]
        at = {name: [part.strip() for part in text.split(";")] for name, text in self.at.items()}
        own = {"type": "link" if self.scale == "link" else "response", "at": at}
        if self.trend:
            tables = {"trends": result.trends(self.trend, cells, **own)}
        else:
            tables = {"means": result.marginal_means(cells, **own)}
        remarks = dict.fromkeys(tables, result.reference(cells, at))
        options = {"by": self.by, "type": self.scale, "at": at, "trend": self.trend}
        options |= {"adjust": self.adjust} if self.adjust else {}
        if self.test:
            tables["contrasts"] = result.contrast(self.factors, self.test, **options)
        elif len(self.factors) == 1 or self.factors and max(map(len, tables.values())) > 1:
            compared = result.pairwise(self.factors, **options)
            tables["pairwise" if "contrast" in compared else "trends"] = compared
        return tables, remarks


@app.command()
def fit(
    data: Annotated[Path, argument("A table.")],
    formula: Annotated[
        str, argument('As in lme4: "log(rt) ~ flip + (flip | subject) + (1 | item)".')
    ],
    ml: Annotated[bool, option("Maximum likelihood in place of REML.", "--ml")] = False,
    family: Family = "gaussian",
    link: Link = None,
    weights: Weights = None,
    as_json: Annotated[bool, option("Print the results as JSON.", "--json")] = False,
    contrasts: Annotated[
        str | None,
        option("As condition=sum: treatment, treatment:LEVEL, sum, half, helmert, poly or sdif."),
    ] = None,
    hypotheses: Annotated[
        str | None,
        option('What the coefficients of a factor compare: "load=mid - low; high - mid".'),
    ] = None,
    split_factors: Annotated[
        bool, option("Let || also part the columns of a factor.", "--split-factors")
    ] = False,
    simplify: Annotated[
        bool, option("Drop random slopes while the fit is singular.", "--simplify")
    ] = False,
    anova: Annotated[bool, option("Add tests of the terms.", "--anova")] = False,
    anova_type: Annotated[int | None, option("Their type: 1, 2 or 3. Default: 3.")] = None,
    drop1: Annotated[bool, option("Add a test of dropping each term.", "--drop1")] = False,
    means: Annotated[
        str | None, option("Add marginal means and pairwise contrasts of these factors.")
    ] = None,
    by: Annotated[str | None, option("For --means: compare within these factors.")] = None,
    at: Annotated[
        str | None, option('For --means and --trends: set predictors, as "length=4;8,load=low".')
    ] = None,
    scale: Annotated[
        str, option("For --means and --trends: link, response (as ms), or ratio for contrasts.")
    ] = "link",
    test: Annotated[
        str | None, option('For --means: your own contrasts, as "(a + b)/2 - c; a - b".')
    ] = None,
    trends: Annotated[
        str | None, option("Add this covariate's slopes, in place of the means of --means.")
    ] = None,
    adjust: Annotated[
        str | None, option("tukey (the default for pairs), holm, bonferroni, fdr or none.")
    ] = None,
    against: Annotated[
        str | None, option("Add a likelihood-ratio test against this formula.")
    ] = None,
    held_out: Annotated[
        str | None, option("With --against, add the held-out gain in folds by this column.")
    ] = None,
    profile: Annotated[bool, option("Add profile-likelihood intervals.", "--profile")] = False,
    bootstrap: Annotated[
        int, option("Add intervals from this many parametric-bootstrap samples.", min=0)
    ] = 0,
    bayes: Annotated[bool, option("Sample the posterior.", "--bayes")] = False,
    prior: Annotated[
        list[str] | None, option('For --bayes, as in brms: "b=normal(0, 0.1)". May be repeated.')
    ] = None,
    draws: Annotated[int, option("For --bayes: the draws in each chain.")] = 1000,
    chains: Annotated[int, option("For --bayes.")] = 4,
    bayes_factor: Annotated[
        list[str] | None, option("For --bayes: add this term's Bayes factors. May be repeated.")
    ] = None,
    plot: Annotated[
        Path | None, option("For --bayes: draw predictive checks to a .png, .svg or .pdf file.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    output: Annotated[
        Path | None, option("Also write the fixed effects to a table.", "--output", "-o")
    ] = None,
) -> None:
    """A mixed model from an lme4 formula."""
    from gardenpath.stats.bayes.priors import stated
    from gardenpath.tables import read_table, write_table

    check_output(output, [data], plot)
    if bayes and any([anova, anova_type, drop1, adjust, against, profile, bootstrap]):
        raise InputError(
            "With --bayes there is no --anova, --drop1, --adjust, --against, --profile or "
            "--bootstrap. The fit has its own intervals, and --bayes-factor tests a term."
        )
    if not bayes and (bayes_factor or plot):
        raise InputError("--bayes-factor and --plot need --bayes.")
    if held_out and not against:
        raise InputError("--held-out needs a baseline given with --against.")
    asked = Means(listed(means), listed(by), pairs(at, "--at"), scale, test, trends, adjust)
    table, coding = read_table(data), pairs(contrasts, "--contrasts")
    response: dict[str, Any] = {"family": family, "link": link, "weights": weights}
    result = gardenpath.fit(
        table,
        formula,
        ml,
        contrasts=coding,
        simplify=simplify,
        hypotheses=pairs(hypotheses, "--hypotheses"),
        split_factors=split_factors,
        bayes=bayes,
        priors=stated(prior or []),
        draws=draws,
        chains=chains,
        seed=seed,
        **response,
    )
    extras: dict[str, Any] = {}
    if anova or anova_type is not None:
        extras["anova"] = result.anova(3 if anova_type is None else anova_type)
    if drop1:
        extras["drop1"] = result.drop1()
    found, remarks = asked.tables(result)
    extras |= found
    if against:
        baseline = gardenpath.fit(table, against, True, split_factors=split_factors, **response)
        extras["comparison"] = gardenpath.compare(result, baseline)
        if held_out:
            models = {formula: result.formula}
            extras["held_out"] = gardenpath.held_out(
                table, baseline.formula, models, held_out, seed=seed, **response
            )
    if profile:
        extras["profile"] = result.profile()
    if bootstrap:
        extras["bootstrap"] = result.bootstrap(bootstrap, seed=seed, jobs=jobs, scheduler=scheduler)
    if bayes_factor:
        extras["bayes_factors"] = result.bayes_factors(bayes_factor)
    if plot:
        from gardenpath.report.predictive import predictive_checks
        from gardenpath.report.theme import save_figure

        axes: Any = predictive_checks(result.predictive())
        save_figure(axes.figure, plot)
    if bayes and not result.converged and (as_json or output):
        print(*result.problems, sep="\n", file=sys.stderr)
    if output:
        write_table(result.fixed, output)
    if as_json:
        records = {name: extra.to_dict("records") for name, extra in extras.items()}
        notes = {"notes": [*result.notes, *filter(None, remarks.values())]}
        print(json.dumps(_for_json(result.to_dict() | records | notes), indent=1))
    else:
        tables = (
            f"{name.replace('_', ' ').capitalize()}:\n{extra.to_string(index=False, na_rep='')}\n"
            f"{remarks.get(name, '')}".rstrip()
            for name, extra in extras.items()
        )
        print(result.summary(), *tables, sep="\n\n")
