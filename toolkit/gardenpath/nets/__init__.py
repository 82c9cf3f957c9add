"""The valence net and the interpretation net: the only importers of pomegranate."""

import sys
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any


def _from_apricot(name: str, *arguments: Any, **options: Any) -> Any:
    return getattr(import_module("apricot"), name)(*arguments, **options)


def _import_pomegranate() -> None:
    """Its k-means uses apricot, which takes longer to import than torch. That can wait."""
    sys.modules["apricot"] = stand_in = ModuleType("apricot")
    for name in ("FacilityLocationSelection", "FeatureBasedSelection"):
        setattr(stand_in, name, partial(_from_apricot, name))
    try:
        import_module("pomegranate._utils")
    finally:
        del sys.modules["apricot"]


if "apricot" not in sys.modules:
    _import_pomegranate()
