"""A column's type, decided once and as R's `type.convert` would: logical, number or text.

Unlike R, it keeps words as words, and keeps as text the labels that numbers would spoil: `01`,
`1.1` beside `1.10`, or a code of more digits than a float holds.
"""

import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype, is_string_dtype

from gardenpath.tables.places import refuse

TEXT = {"sentence", "word", "verb", "noun", "regions", "preferred"}
LABELS = {"subject", "item", "condition", "region"}
STANDARD = TEXT | LABELS | {"position", "rt", "trial", "correct", "role", "rating"}
EMPTY = ("", "NA", "#N/A")
# What other programs write for a missing number, in lower case.
MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "undefined", ".", "-"}
# Beside this many numbers or fewer, `none` is a level like them, as in a load of none, 2 or 4.
MOST_LEVELS = 10
_NUMBER = r"[-+]?((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[iI]nf)"
_LOGICAL = {
    **dict.fromkeys(("TRUE", "True", "true"), True),
    **dict.fromkeys(("FALSE", "False", "false"), False),
}
_AMBIGUOUS = "which may be a decimal or a thousand. Save the numbers without thousands separators."


def typed(frame: pd.DataFrame, name: str, delimiter: str = "") -> pd.Series:
    """A column of a file's cells, which are all text, in the type that they have in common."""
    codes, distinct = pd.factorize(frame[name], use_na_sentinel=False)
    values = pd.Series(distinct, dtype="str").str.strip()
    if name in TEXT:
        result = values.mask(values == "")
    else:
        result = _converted(frame, name, values.mask(values.isin(EMPTY)), delimiter)
    return pd.Series(result.array.take(codes), index=frame.index)


def as_declared(values: pd.Series, name: str) -> pd.Series:
    """A column of a data frame or a Parquet file. Its type stands, and so does a categorical's
    order, but the same cells are missing as in a text file."""
    if values.dtype == object:
        kind = infer_dtype(values.mask(values.isin(EMPTY)), skipna=True)
        if kind in ("integer", "floating", "mixed-integer-float", "decimal", "boolean"):
            return values.mask(values.isin(EMPTY)).astype("boolean" if kind == "boolean" else float)
        values = values.astype("str")
    if isinstance(values.dtype, pd.CategoricalDtype) or not is_string_dtype(values.dtype):
        return values
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    text = pd.Series(distinct, dtype="str").str.strip()
    text = text.mask(text == "") if name in TEXT else _levels(text.mask(text.isin(EMPTY)))
    return pd.Series(text.array.take(codes), index=values.index)


def numbers(frame: pd.DataFrame, column: str) -> pd.Series:
    """A column that has to be numeric. Missing values stay missing."""
    values = frame[column]
    if is_numeric_dtype(values):
        return values
    parsed = pd.to_numeric(values, errors="coerce")
    blank = values.isna() | values.astype(str).str.strip().str.lower().isin(MISSING)
    refuse(frame, parsed.isna() & ~blank, column, "which is not a number.")
    return parsed


def _converted(frame: pd.DataFrame, name: str, values: pd.Series, delimiter: str) -> pd.Series:
    """`values` are the column's distinct cells."""
    lower = values.str.lower()
    given = values[values.notna() & ~lower.isin(MISSING)]
    none_is_a_level = (lower == "none").any() and len(given) <= MOST_LEVELS and name != "rt"
    if given.empty or none_is_a_level:
        return _levels(values)
    if given.isin(_LOGICAL).all():
        return values.map(_LOGICAL).astype(bool if len(given) == len(values) else "boolean")
    digits = _without_separators(frame, name, given, delimiter)
    if not digits.str.fullmatch(_NUMBER).all():
        return _levels(values)
    parsed = digits.astype(float)
    is_code = name in LABELS or name not in STANDARD
    if is_code and digits.str.fullmatch(r"0\d+|\d{16,}").any():
        return _levels(values)
    if name not in LABELS:
        whole = len(given) == len(values) and digits.str.fullmatch(r"[-+]?\d{1,15}").all()
        return parsed.astype("int64") if whole else parsed.reindex(values.index)
    if digits.str.replace(r"^\+|\.0+$", "", regex=True).nunique() > parsed.nunique():
        return _levels(values)
    if ((parsed % 1 == 0) & (parsed.abs() < 1e15)).all():
        return parsed.reindex(values.index).astype(
            "int64" if len(given) == len(values) else "Int64"
        )
    return parsed.reindex(values.index)


def _levels(values: pd.Series) -> pd.Series:
    """So that é is one level however it was typed."""
    return values if values.dropna().str.isascii().all() else values.str.normalize("NFC")


def _dots_may_be_thousands(values: pd.Series) -> bool:
    """As in 850, 920 and 1.300: whole hundreds, and three digits after every dot."""
    whole = values.str.fullmatch(r"\d{1,3}")
    if whole.all() or not values[~whole].str.fullmatch(r"[1-9]\d?\.\d{3}").all():
        return False
    return bool(values[whole].astype(float).median() >= 100)


def _without_separators(
    frame: pd.DataFrame, name: str, values: pd.Series, delimiter: str
) -> pd.Series:
    """Undo decimal commas and thousands separators."""
    values = values.str.replace("\u2212", "-")
    if _dots_may_be_thousands(values):
        refuse(frame, frame[name].str.contains(".", regex=False), name, _AMBIGUOUS)
    if delimiter != ";" and not values.str.contains("[,'\u2019 \u00a0\u202f]|[.].*[.]").any():
        return values
    if not values.str.fullmatch("[-+]?[0-9][0-9.,'\u2019 \u00a0\u202f]*([eE][-+]?[0-9]+)?").all():
        return values
    for mark in "'\u2019 \u00a0\u202f":
        spaced = values.str.fullmatch(rf"[-+]?\d{{1,3}}({mark}\d{{3}})+([.,]\d+)?")
        values = values.mask(spaced, values.str.replace(mark, ""))
    english = values.str.fullmatch(r"[-+]?([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d+)?([eE].*)?").all()
    continental = values.str.fullmatch(r"[-+]?([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d+)?([eE].*)?").all()
    commas, marked = values.str.contains(","), values.str.contains("[.,]")
    if english and continental and marked.any():
        # Every mark stands before three digits. Only the file's own habit can settle that.
        if commas.any() and delimiter == ";" and marked.all():
            english = False
        elif delimiter == ";" and not marked.all() or commas.any() and delimiter != ",":
            refuse(frame, frame[name].str.contains("[.,]"), name, _AMBIGUOUS)
    if english:
        return values.str.replace(",", "")
    return values.str.replace(".", "").str.replace(",", ".") if continental else values
