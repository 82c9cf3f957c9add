"""Commands on sentences."""

import inspect
import shutil
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import gardenpath
from gardenpath.cli.app import (
    Columns,
    Format,
    Jobs,
    Keep,
    Key,
    Norms,
    Output,
    Pattern,
    Plot,
    Region,
    Scheduler,
    TimeUnit,
    Wide,
    app,
    argument,
    check_output,
    draw,
    key_path,
    listed,
    option,
    pairs,
)
from gardenpath.predictors.options import HELP, KINDS, PRESETS

Stimuli = Annotated[
    Path, argument("A table with a column `sentence`, a .txt file, or a raw export.")
]
By = Annotated[str, option("word or region.")]
Names = Annotated[
    str | None, option("The columns to compute, as surprisal,flip. Default: all but lm_surprisal.")
]
RESUMABLE = 10  # batches
_TYPES = {"path": Path | None, "number": float | None}
MODEL_OPTIONS: dict[str, Any] = {
    "preset": Annotated[str | None, option(f"A theory: {', '.join(PRESETS)}.")],
    **{n: Annotated[_TYPES.get(KINDS[n], str | None), option(text)] for n, text in HELP.items()},
}


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the model's options, gathered in its last parameter."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        model = {name: given.pop(name) for name in MODEL_OPTIONS}
        files = [value for name, value in model.items() if KINDS.get(name) == "path"]
        for name in model:
            if (kind := KINDS.get(name)) in ("numbers", "paths"):
                model[name] = pairs(model[name], f"--{name}", float if kind == "numbers" else str)
                files += model[name].values() if kind == "paths" else []
        check_output(given["output"], [*files, model["lm"]], given.get("plot"))
        command(**given, model=model)

    own = list(inspect.signature(command).parameters.values())[:-1]
    added = [
        inspect.Parameter(n, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=a)
        for n, a in MODEL_OPTIONS.items()
    ]
    gathered.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in own + added}
    return gathered


@app.command()
@with_model_options
def predict(
    stimuli: Stimuli,
    by: By = "word",
    predictors: Names = None,
    output: Output = None,
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    cache: Annotated[
        Path | None, option("A folder that keeps finished batches for later runs.")
    ] = None,
    *,
    model: dict[str, Any],
) -> None:
    """Predictors for each word or region of any sentences."""
    from gardenpath.predictors.predict import batches, make_job, predict_batches
    from gardenpath.reading.sentences import as_stimuli
    from gardenpath.tables import write_table

    check_output(output, [stimuli])
    table = as_stimuli(stimuli)
    job = make_job(table, by, predictors, **model)
    # A long run keeps its batches beside the output until it is done, so that it can resume.
    long = output and not cache and not scheduler and len(batches(table)) > RESUMABLE
    parts = output.with_name(f".{output.name}.parts") if output and long else None
    write_table(predict_batches(table, job, jobs, scheduler, cache or parts), output)
    if parts:
        shutil.rmtree(parts, ignore_errors=True)


@app.command()
@with_model_options
def explain(
    sentence: Annotated[str, argument("In quotes.")],
    context: Annotated[str | None, option("Text that the reader saw first.")] = None,
    plot: Plot = None,
    output: Annotated[
        Path | None, option("Write the full table to a file.", "--output", "-o")
    ] = None,
    *,
    model: dict[str, Any],
) -> None:
    """Word by word: the interpretations, their support, and the flips."""
    from gardenpath.report.terminal import print_explanation
    from gardenpath.tables import write_table

    explained = gardenpath.explain(sentence, context=context, **model)
    if plot:
        draw("posteriors", explained, plot)
    if output:
        write_table(explained, output)
    print_explanation(explained)


@app.command()
@with_model_options
def check(
    stimuli: Stimuli,
    region: Region = None,
    controls: Annotated[
        str | None, option("The conditions that should not mislead, as a,b, or all.")
    ] = None,
    output: Output = None,
    *,
    model: dict[str, Any],
) -> None:
    """Check stimuli before running anyone."""
    from gardenpath.tables import write_table

    check_output(output, [stimuli])
    findings = gardenpath.check(stimuli, region, listed(controls), **model)
    write_table(findings, output)
    counts = ", ".join(
        f"{name}: {count}" for name, count in findings["check"].value_counts().items()
    )
    print(counts or "Nothing to look at.", file=sys.stderr)


@app.command()
@with_model_options
def merge(
    reading_times: Annotated[
        Path, argument("A table of times, a raw export, or a folder of them.")
    ],
    stimuli: Annotated[Path | None, argument("Default: the sentences in the times.")] = None,
    by: By = "word",
    predictors: Names = None,
    format: Format = None,
    columns: Columns = None,
    pattern: Pattern = None,
    wide: Wide = None,
    keep: Keep = None,
    time_unit: TimeUnit = None,
    key: Key = None,
    output: Output = None,
    jobs: Jobs = 1,
    *,
    model: dict[str, Any],
) -> None:
    """Reading times with their predictors, every row kept."""
    from gardenpath.tables import write_table

    check_output(output, [reading_times, stimuli])
    write_table(
        gardenpath.merge(
            reading_times,
            stimuli,
            by,
            predictors,
            jobs,
            format=format,
            columns=pairs(columns, "--columns"),
            pattern=pattern,
            wide=wide,
            keep=listed(keep),
            time_unit=time_unit,
            key=key_path(key, output, [reading_times, stimuli]),
            **model,
        ),
        output,
    )


@app.command()
def plausibility(
    triples: Annotated[
        Path,
        argument(
            "A table of verb, noun and role (agent, patient, recipient, instrument, location)."
        ),
    ],
    norms: Norms = None,
    model: Annotated[
        str | None, option("pkc for the paper's role model, or a folder from `train roles`.")
    ] = None,
    smoothing: Annotated[
        str | None, option("A role model's steps, from good-turing,nouns,verbs; or none.")
    ] = None,
    output: Output = None,
) -> None:
    """How plausible each noun is in a role of its verb."""
    from gardenpath.tables import write_table

    check_output(output, [triples, norms, model])
    steps = None if smoothing is None else [step for step in listed(smoothing) if step != "none"]
    write_table(gardenpath.plausibility(triples, norms, model, steps), output)
