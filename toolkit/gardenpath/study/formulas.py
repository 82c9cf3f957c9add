"""The formulas that test a predictor.

The defaults allow for what makes readers' times differ when no theory is true: pauses at
punctuation, quirks of words and sentences, and readers who differ in their slopes.
tests/benchmarks/false_positives.py measures how well they do.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from gardenpath.predictors.catalogue import BASELINE
from gardenpath.reading.landmarks import PAUSES
from gardenpath.reading.levels import group_numbers, is_constant
from gardenpath.stats.formula import expand
from gardenpath.stats.variables import Evaluator, as_factor, columns_of, find_column
from gardenpath.study.spec import Analysis

USUAL = (*BASELINE, *PAUSES, "n_words", "position", "trial")
GROUPS = (
    "subject",
    "item",
    "stimulus_number",
    "position",
    "word_token",
    "word_form",
    "previous_form",
)
HEAVY_TAILED = ("delta", "difficulty")  # ratios, a few of them in the thousands
MOSTLY = 0.9


def tamed(term: str) -> str:
    return f"log1p({term})" if term in HEAVY_TAILED else term


def companion(term: str) -> str | None:
    """With no change at all, δ equals the number of interpretations, so it is tested over that."""
    heavy = rf"\b({'|'.join(HEAVY_TAILED)})\b"
    if not re.search(heavy, term):
        return None
    return re.sub(
        heavy, "n_interpretations", next(v for t in expand(term) for v in t if re.search(heavy, v))
    )


@dataclass(frozen=True)
class Formulas:
    analysis: Analysis
    response: str
    rows: pd.DataFrame

    def spelled_out(self, *terms: str) -> list[str]:
        """Each term with its lags."""
        lags = range(1, self.analysis.spillover + 1)
        plain = [":".join(term) for text in terms for term in expand(text) if term]
        found = [form for t in plain for form in (t, *(self._lagged(t, lag) for lag in lags))]
        return list(dict.fromkeys(found))

    def terms(self, *terms: str) -> list[str]:
        """The same, less any that is constant here."""
        return [term for term in self.spelled_out(*terms) if ":" in term or self._varies(term)]

    def _lagged(self, term: str, lag: int) -> str:
        return re.sub(
            r"\w+",
            lambda name: f"{name[0]}_lag{lag}" if f"{name[0]}_lag{lag}" in self.rows else name[0],
            term,
        )

    def values(self, variable: str) -> pd.Series:
        """Numbers, or a factor's codes as categories."""
        value = Evaluator().evaluate(variable, self.rows)
        if isinstance(value, np.ndarray):
            return pd.Series(value.reshape(len(value), -1)[:, 0], dtype=float)
        codes = pd.Series(as_factor(value).codes)
        return codes.where(codes >= 0).astype("category")

    def _varies(self, variable: str) -> bool:
        columns = [find_column(self.rows, name) for name in columns_of(variable)]
        return (
            any(self.rows[c].nunique() > 1 for c in columns) and self.values(variable).nunique() > 1
        )

    @cached_property
    def baseline(self) -> list[str]:
        if self.analysis.baseline is not None:
            return self.terms(*self.analysis.baseline)
        usual = [n for n in USUAL if n in self.rows and self.rows[n].notna().mean() >= MOSTLY]
        terms = self.terms(*usual)
        # With no punctuation but a full stop, for one, two of them are the same.
        columns = self.rows[terms].dropna().astype(float)
        same = pd.Series([columns[term].to_numpy().tobytes() for term in terms]).duplicated()
        return [term for term, again in zip(terms, same, strict=True) if not again]

    @cached_property
    def groups(self) -> list[str]:
        """Those that have several levels, repeat, and do not divide the rows as another does."""
        distinct: dict[bytes, str] = {}
        for name in GROUPS:
            if name == "word_form" and "common_form" in self.rows:
                name = "common_form"
            number = group_numbers(self.rows, name)
            if 1 < number.max() + 1 <= MOSTLY * len(number):
                distinct.setdefault(number.tobytes(), name)
        return list(distinct.values())

    def slopes(
        self, terms: Sequence[str], baseline: np.ndarray, ending: str = ""
    ) -> tuple[list[str], pd.DataFrame]:
        """Each reader's own effect of each term, as uncorrelated random terms and their columns.

        A test weighs only the part of a term that the `baseline` columns leave unexplained, so
        that part has the slope. On the whole term, readers' differences would be underrated.
        """
        slopes, columns = [], pd.DataFrame(index=self.rows.index)
        if self.analysis.random is not None or "subject" not in self.groups:
            return [], columns
        reader = group_numbers(self.rows, "subject")
        for term in (t for text in terms for t in expand(text) if t):
            values = {variable: self.values(variable) for variable in term}
            within = {v: x for v, x in values.items() if not is_constant(x, reader)}
            factors = [v for v, x in within.items() if isinstance(x.dtype, pd.CategoricalDtype)]
            if numbers := [v for v in within if v not in factors]:
                own = _unexplained(np.prod([within[v] for v in numbers], axis=0), baseline)
                name = "unexplained_" + re.sub(r"\W+", "_", " ".join([*numbers, ending])).strip("_")
                if own is not None:
                    columns[name] = own
                    slopes.append(f"(0 + {':'.join([name, *factors])} | subject)")
            elif factors:
                slopes.append(f"(1 | subject:{':'.join(factors)})")
        return slopes, columns

    def formula(self, *added: str) -> str:
        random = [f"(1 | {name})" for name in self.groups]
        random = random if self.analysis.random is None else [self.analysis.random]
        terms = filter(None, dict.fromkeys([*self.baseline, *random, *added]))
        return f"{self.response} ~ {' + '.join(terms) or 1}"


def _unexplained(values: np.ndarray, columns: np.ndarray) -> np.ndarray | None:
    """Standardised residuals of a regression, or None if it leaves none."""
    columns = np.column_stack([np.ones(len(values)), columns])
    known = np.isfinite(values) & np.isfinite(columns).all(axis=1)
    rest = values - columns @ np.linalg.lstsq(columns[known], values[known])[0]
    size = rest[known].std()
    return rest / size if size > 1e-6 * values[known].std() > 0 else None
