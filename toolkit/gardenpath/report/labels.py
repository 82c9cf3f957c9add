"""A report's words for columns and levels, which its findings, tables and figures share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from gardenpath.stats.factors import level_name

OURS = {
    "rt": "reading time",
    "first_fixation": "first fixation",
    "first_pass": "first-pass time",
    "go_past": "go-past time",
}
HEADERS = {
    "rt": "reading time",
    "se": "SE",
    "num_df": "df of term",
    "den_df": "df of error",
    "sum_sq": "sum of squares",
    "chisq": "χ²",
    "sd_or_correlation": "SD or correlation",
    "predicted_ms": "predicted",
    "observed_ms": "observed",
    "lm_predicted_ms": "with the language model",
    "lm_ms": "the language model",
    "the_group's_other_items_ms": "the group's other items",
    "gardenpath_fitted_on_ordinary_text_ms": "fitted on ordinary text",
    "fitted_on": "fitted on",
    "left_out": "left out",
    "error_rate": "error rate",
}
EXPRESSIONS = (
    "term",
    "term2",
    "with",
    "contrast",
    "predictor",
    "model",
)  # columns of several names


def reworded(text: str, words: Mapping[str, str]) -> str:
    """Whole names only, the longest first, and not a function's."""
    if not words:
        return text
    names = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return re.sub(rf"(?<![\w.])(?:{names})(?![\w(]|\.\w)", lambda name: words[name[0]], text)


@dataclass(frozen=True)
class Labels:
    """`given` is a study's [labels]. Any other name stays as the user wrote it."""

    given: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, name: object) -> str:
        text = level_name(name)
        return self.given.get(text, text)

    def variable(self, text: str) -> str:
        """A column, or an expression such as log1p(delta)."""
        bare = re.sub(r"^factor\(([^(),]+)\)$", r"\1", text).replace("`", "")
        return self.given.get(text) or reworded(bare, self.given)

    def measure(self, column: str) -> str:
        return self.given.get(column, OURS.get(column, column))

    def header(self, column: object) -> str:
        text = level_name(column)
        return self.given.get(text, HEADERS.get(text, text))

    def cells(self, table: pd.DataFrame, terms: Mapping[str, str] | None = None) -> pd.DataFrame:
        """With the headers as they were, for a figure that looks its columns up. `terms` has the
        finished words for R's names of coefficients."""

        def expression(text: object) -> str:
            return (terms or {}).get(str(text)) or self.variable(str(text))

        words = {
            name: table[name]
            .astype(object)
            .map(expression if name in EXPRESSIONS else self, na_action="ignore")
            for name in table.select_dtypes(["object", "str", "category"])
        }
        return table.assign(**words)

    def table(self, table: pd.DataFrame, terms: Mapping[str, str] | None = None) -> pd.DataFrame:
        return self.cells(table, terms).rename(columns=self.header)


PLAIN = Labels()
