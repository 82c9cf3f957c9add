"""Commands on mixed models."""

import json
import math
import sys
from pathlib import Path
from typing import Annotated, Any

import gardenpath
from gardenpath.cli.app import (
    Jobs,
    Output,
    Plot,
    Region,
    Scheduler,
    Seed,
    app,
    argument,
    check_output,
    draw,
    listed,
    option,
    pairs,
)
from gardenpath.errors import InputError

Family = Annotated[str, option("gaussian or binomial.")]


def _for_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_for_json, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


@app.command()
def fit(
    data: Annotated[Path, argument("A table.")],
    formula: Annotated[
        str, argument('As in lme4: "log(rt) ~ flip + (flip | subject) + (1 | item)".')
    ],
    ml: Annotated[bool, option("Maximum likelihood in place of REML.", "--ml")] = False,
    family: Family = "gaussian",
    as_json: Annotated[bool, option("Print the results as JSON.", "--json")] = False,
    contrasts: Annotated[
        str | None,
        option("As condition=sum: treatment, treatment:LEVEL, sum, half, helmert or poly."),
    ] = None,
    simplify: Annotated[
        bool, option("Drop random slopes while the fit is singular.", "--simplify")
    ] = False,
    anova: Annotated[bool, option("Add type III tests.", "--anova")] = False,
    means: Annotated[
        str | None, option("Add marginal means and pairwise contrasts of these factors.")
    ] = None,
    adjust: Annotated[str, option("For --means: tukey, holm, bonferroni, fdr or none.")] = "tukey",
    against: Annotated[
        str | None, option("Add a likelihood-ratio test against this formula.")
    ] = None,
    held_out: Annotated[
        str | None, option("With --against, add the held-out gain in folds by this column.")
    ] = None,
    bootstrap: Annotated[
        int, option("Add intervals from this many parametric-bootstrap samples.", min=0)
    ] = 0,
    seed: Seed = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    output: Annotated[
        Path | None, option("Also write the fixed effects to a table.", "--output", "-o")
    ] = None,
) -> None:
    """A mixed model from an lme4 formula."""
    from gardenpath.tables import read_table, write_table

    check_output(output, [data])
    if held_out and (not against or family != "gaussian"):
        raise InputError("--held-out needs a Gaussian model, and a baseline given with --against.")
    table, coding = read_table(data), pairs(contrasts, "--contrasts")
    result = gardenpath.fit(table, formula, ml, family, coding, simplify)
    extras, remarks = {}, {}
    if anova:
        extras["anova"] = result.anova()
    if means:
        extras["means"] = result.marginal_means(listed(means))
        remarks["means"] = result.reference(listed(means))
        if len(extras["means"]) > 1:
            extras["pairwise"] = result.pairwise(listed(means), adjust=adjust)
    if against:
        extras["comparison"] = gardenpath.compare(
            result, gardenpath.fit(table, against, True, family)
        )
    if held_out:
        extras["held_out"] = gardenpath.held_out(
            table, against, {formula: result.formula}, held_out, seed=seed
        )
    if bootstrap:
        extras["bootstrap"] = result.bootstrap(bootstrap, seed=seed, jobs=jobs, scheduler=scheduler)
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


def _counts(text: str | None, flag: str) -> list[int]:
    if not all(part.isdecimal() for part in listed(text)):
        raise InputError(f"{flag} is '{text}'. Give whole numbers, as 20,40,60.")
    return [int(part) for part in listed(text)]


@app.command()
def power(
    source: Annotated[Path, argument("Pilot data, or stimuli if no formula follows.")],
    formula: Annotated[
        str | None, argument("The model to fit to the pilot and to each simulation.")
    ] = None,
    subjects: Annotated[str, option("Numbers of subjects to try.")] = "20,40,60,80",
    items: Annotated[
        str | None, option("Numbers of items to try. Default: as many as there are.")
    ] = None,
    term: Annotated[
        str | None, option("Pilot: the term, or one coefficient, to test. Default: the first term.")
    ] = None,
    effect: Annotated[
        float | None, option("The true effect. Default: the pilot's, or the predicted one.")
    ] = None,
    family: Family = "gaussian",
    subject: Annotated[str, option("Pilot: the column of subjects.")] = "subject",
    item: Annotated[str, option("Pilot: the column of items.")] = "item",
    region: Region = None,
    conditions: Annotated[
        str | None, option("Stimuli: the conditions to compare. Default: all.")
    ] = None,
    sd: Annotated[
        str | None, option("Stimuli: the noise in ms. Default: subject=120,slope=45,residual=120.")
    ] = None,
    simulations: Annotated[int, option("For each size.")] = 200,
    alpha: Annotated[float, option("The level of the test.")] = 0.05,
    seed: Seed = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    plot: Plot = None,
    output: Output = None,
) -> None:
    """Power by simulation, over numbers of subjects and items."""
    from gardenpath.errors import choose
    from gardenpath.tables import write_table

    check_output(output, [source], plot)
    noise = {
        f"{choose(k, ('subject', 'slope', 'residual'), 'SD')}_sd": v
        for k, v in pairs(sd, "--sd", float).items()
    }
    pilot = {"term": term, "effect": effect, "family": family, "subject": subject, "item": item}
    running = {
        "simulations": simulations,
        "alpha": alpha,
        "seed": seed,
        "jobs": jobs,
        "scheduler": scheduler,
    }
    sizes = _counts(subjects, "--subjects"), _counts(items, "--items")
    table = gardenpath.power(
        source,
        formula,
        *sizes,
        region=region,
        conditions=listed(conditions),
        **pilot,
        **noise,
        **running,
    )
    print(table["assumed"].iloc[0], file=sys.stderr)
    write_table(table.drop(columns="assumed"), output)
    if plot:
        draw("power_curve", table, plot)
