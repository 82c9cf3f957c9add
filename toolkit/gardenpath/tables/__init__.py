"""Every table in and out. A table is typed once, on the way in.

A table that is read keeps its file's name in `attrs` and its line numbers as its index, so that
a later check can say where a bad value stands.
"""

from gardenpath.tables.columns import kept_names, label_key, mapped, with_columns
from gardenpath.tables.places import located, origin, plain, refuse
from gardenpath.tables.reading import SPREADSHEETS, Source, read_model_table, read_table
from gardenpath.tables.types import LABELS, MISSING, STANDARD, TEXT, numbers
from gardenpath.tables.writing import output_format, write_table

__all__ = [
    "LABELS",
    "MISSING",
    "SPREADSHEETS",
    "STANDARD",
    "TEXT",
    "Source",
    "kept_names",
    "label_key",
    "located",
    "mapped",
    "numbers",
    "origin",
    "output_format",
    "plain",
    "read_model_table",
    "read_table",
    "refuse",
    "with_columns",
    "write_table",
]
