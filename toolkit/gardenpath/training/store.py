"""Write trained models so that the same training gives the same bytes."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gardenpath.files import MODEL_FORMAT, atomic, write_text


def save_table(table: pd.DataFrame, path: Path, digits: int = 4) -> None:
    with atomic(path) as scratch:
        compression: Any = (
            {"method": "gzip", "mtime": 0, "filename": ""} if path.suffix == ".gz" else None
        )
        with open(scratch, "wb") as file:
            table.to_csv(
                file, sep="\t", index=False, float_format=f"%.{digits}g", compression=compression
            )


def save_manifest(folder: Path, kind: str, **facts: Any) -> None:
    manifest = {"kind": kind, "format": MODEL_FORMAT, **facts}
    write_text(folder / "model.json", json.dumps(manifest, indent=1) + "\n")


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    with atomic(folder / "tables.npz") as scratch, open(scratch, "wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def word_list(words: Iterable[str]) -> np.ndarray:
    return np.frombuffer("\n".join(words).encode(), np.uint8)
