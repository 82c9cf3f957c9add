"""Commands for before an experiment."""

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
from gardenpath.cli.models import Family, Link, Weights
from gardenpath.errors import InputError, choose
from gardenpath.files import refuse_overwrite, write_text


def _numbers(text: str | None, flag: str, kind: type, example: str) -> list[Any]:
    try:
        return [kind(part) for part in listed(text)]
    except ValueError:
        raise InputError(f"{flag} is '{text}'. Give {example}.") from None


def _factors(text: str | None) -> dict[str, list[str]]:
    parts = (part.partition("=") for part in listed(text))
    return {name.strip(): listed(levels.replace("/", ",")) for name, _, levels in parts}


@app.command()
def power(
    source: Annotated[Path | None, argument("Stimuli, or pilot data if a formula follows.")] = None,
    formula: Annotated[
        str | None, argument("The model to fit to the pilot and to each simulation.")
    ] = None,
    subjects: Annotated[
        str | None, option("Numbers of subjects to try. Default: 20,40,60,80.")
    ] = None,
    target: Annotated[
        float | None, option("Find the fewest subjects that give this power, as 0.8.")
    ] = None,
    items: Annotated[
        str | None, option("Numbers of items to try. Default: as many as there are, or 24.")
    ] = None,
    term: Annotated[
        str | None,
        option("To test, as load or load:length. Default: a design's last, or a pilot's first."),
    ] = None,
    effect: Annotated[
        float | None, option("The term's true effect: in ms, or on the scale of a pilot's model.")
    ] = None,
    factors: Annotated[
        str | None, option("Design: as load=high/low,length=long/short, or columns of the stimuli.")
    ] = None,
    means: Annotated[
        str | None,
        option("Design: each cell's ms, the last factor changing fastest, or as CONDITION=MS."),
    ] = None,
    effects: Annotated[
        str | None, option("Design: in place of means, as load=40,load:length=30.")
    ] = None,
    between: Annotated[str | None, option("Design: the factors between readers.")] = None,
    between_items: Annotated[str | None, option("Design: the factors between items.")] = None,
    noise: Annotated[
        str | None, option("Design: spr (the default), maze, first-pass or total-time.")
    ] = None,
    sd: Annotated[
        str | None,
        option("Your own SDs in ms, as subject=120,slope=45,residual=120,item=30,item_slope=10."),
    ] = None,
    family: Family = "gaussian",
    link: Link = None,
    weights: Weights = None,
    subject: Annotated[str, option("Pilot: the column of subjects.")] = "subject",
    item: Annotated[str, option("Pilot: the column of items.")] = "item",
    region: Region = None,
    conditions: Annotated[
        str | None, option("Stimuli: the conditions to compare. Default: all.")
    ] = None,
    simulations: Annotated[int, option("For each size.")] = 200,
    alpha: Annotated[float, option("The level of the test.")] = 0.05,
    seed: Seed = 0,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    plot: Plot = None,
    output: Output = None,
) -> None:
    """Power by simulation, from a design, a pilot or the model's predictions."""
    from gardenpath.planning.noise import SPREADS
    from gardenpath.tables import write_table

    check_output(output, [source], plot)
    sds: dict[str, Any] = {
        f"{choose(name, SPREADS, 'SD')}_sd": ms for name, ms in pairs(sd, "--sd", float).items()
    }
    table = gardenpath.power(
        source,
        formula,
        _numbers(subjects, "--subjects", int, "whole numbers, as 20,40,60") or None,
        _numbers(items, "--items", int, "whole numbers, as 16,32"),
        target=target,
        term=term,
        effect=effect,
        factors=_factors(factors),
        means=pairs(means, "--means", float)
        if "=" in (means or "")
        else _numbers(means, "--means", float, "times in ms, as 440,400"),
        effects=pairs(effects, "--effects", float),
        between=listed(between),
        between_items=listed(between_items),
        noise=noise,
        family=family,
        link=link,
        weights=weights,
        subject=subject,
        item=item,
        region=region,
        conditions=listed(conditions),
        simulations=simulations,
        alpha=alpha,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        **sds,
    )
    print(table["assumed"].iloc[0], file=sys.stderr)
    write_table(table.drop(columns="assumed").round({"lower": 4, "upper": 4}), output)
    if target:
        for _, tried in table.groupby("items"):
            print(_answer(tried, target), file=sys.stderr)
    if plot:
        draw("power_curve", table, plot)


def _answer(tried: Any, target: float) -> str:
    reached = tried["smallest"].any()
    row = tried[tried["smallest"]].iloc[0] if reached else tried.iloc[-1]
    found = (
        f"With {row['items']} items, {row['subjects']} subjects give a power of "
        f"{row['power']:.2f} (95% CI {row['lower']:.2f} to {row['upper']:.2f})"
    )
    if reached:
        return f"{found}: the fewest found to reach {target:g}."
    return f"{found}, short of {target:g}. Try more items."


@app.command()
def lists(
    stimuli: Annotated[Path, argument("A table with item, condition and sentence.")],
    fillers: Annotated[Path | None, option("Sentences for every list.")] = None,
    between: Annotated[str | None, option("A column of which each reader gets one level.")] = None,
    max_run: Annotated[
        int | None, option("Most experimental items in a row. Default: 2, if the fillers allow.")
    ] = None,
    max_condition_run: Annotated[
        int | None, option("Most successive experimental items in one condition. Default: 2.")
    ] = None,
    lead_in: Annotated[int | None, option("Fillers before the first item. Default: 2.")] = None,
    orders: Annotated[int, option("Orders of each list, each with its own number.")] = 1,
    seed: Seed = 0,
    output: Annotated[
        Path | None,
        option("A table, or .json for jsPsych. Default: CSV on standard output.", "--output", "-o"),
    ] = None,
) -> None:
    """Counterbalanced lists with fillers, for PCIbex or jsPsych."""
    from gardenpath.tables import write_table

    as_json = output is not None and output.suffix.lower() == ".json"
    refuse_overwrite(output, [stimuli, fillers])
    check_output(None if as_json else output, [])
    table = gardenpath.lists(
        stimuli,
        fillers,
        between=between,
        max_run=max_run,
        max_condition_run=max_condition_run,
        lead_in=lead_in,
        orders=orders,
        seed=seed,
    )
    if output and as_json:
        write_text(output, table.to_json(orient="records", indent=1, date_format="iso") + "\n")
    else:
        write_table(table, output)
    count = table["list"].max()
    print(f"Lists: {count}. Trials in the longest: {table['trial'].max()}.", file=sys.stderr)
