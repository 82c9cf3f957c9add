"""What was done to put the predictions in the milliseconds of the study's task."""

from dataclasses import asdict

import pandas as pd

from gardenpath.errors import counted
from gardenpath.reading.rescaling import IMMEDIATE, Rescaling
from gardenpath.report.content import Table
from gardenpath.report.labels import Labels
from gardenpath.report.tables import rounded

UNSCALED = "The predictions are the model's own milliseconds, and were not rescaled to this task."
AT_ONCE = "A maze has little spillover, so each word was charged all its costs at once."


def rescaling_sentences(rescalings: list[Rescaling], labels: Labels) -> list[str]:
    told = [_sentence(rescaling, labels) for rescaling in rescalings] or [UNSCALED]
    return [*told, AT_ONCE] if any(fit.source == IMMEDIATE for fit in rescalings) else told


def rescaling_table(rescalings: list[Rescaling]) -> Table:
    table = pd.DataFrame(map(asdict, rescalings))
    table = table.drop(columns=["source", "mean_predicted", "mean_observed"])
    source = table.pop("on_fillers").map({True: "fillers", False: "other items"})
    table.insert(1, "fitted_on", source)
    caption = (
        "The task's ms for one predicted ms, with its 95% interval, and the numbers of items whose "
        "predictions were scaled, or only shifted."
    )
    return Table("rescaling", caption, table)


def _sentence(fit: Rescaling, labels: Labels) -> str:
    name = labels.measure(fit.measure)
    source = (
        f"on the {fit.items:,} fillers"
        if fit.on_fillers
        else f"on the study's {fit.items:,} items, each by a fit that left it out"
    )
    slope = (
        f"{rounded(fit.slope, 2)} ms (95% CI [{rounded(fit.lower, 2)}, {rounded(fit.upper, 2)}])"
    )
    level = f"a mean of {fit.mean_predicted:.0f} ms became {fit.mean_observed:.0f}"
    if not fit.scaled:
        found = f": a predicted ms went with {slope}" if pd.notna(fit.slope) else ""
        return (
            f"Predictions of {name} were shifted {source}, so that {level}. Their differences are "
            f"the model's own, since {name} did not reliably rise with them{found}."
        )
    rest = f" For {counted(fit.shifted, 'item')} the slope was unreliable, and stayed at 1."
    return (
        f"Predictions of {name} were rescaled {source}: {level}, and each predicted ms became "
        f"{slope}.{rest if fit.shifted else ''}"
    )
