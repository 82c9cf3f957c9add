"""Where compiled code and the libraries' caches go, even with a read-only install and no home.

numba's cache is code, so it is kept beside the source or in a folder that only this user can write.
"""

import os
import stat
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit`, cached if there is a place for that."""
    import numba

    config: Any = numba.config
    njit = numba.njit

    def decorate(function: Callable[..., Any]) -> Any:
        theirs, beside = config.CACHE_DIR, Path(function.__code__.co_filename).parent
        if theirs and _can_write(Path(theirs)) or _can_write(beside / "__pycache__"):
            return njit(cache=True, **options)(function)
        if (folder := private_folder()) is None:
            return njit(**options)(function)
        config.CACHE_DIR = str(folder / "numba")  # which numba reads as it decorates
        try:
            return njit(cache=True, **options)(function)
        finally:
            config.CACHE_DIR = theirs

    return decorate


def house_libraries() -> None:
    """Without a home, matplotlib would list the fonts on every run, and no model could be fetched.
    A setting of the user's stands, and so do models that are in place already."""
    if _can_write(_user_cache()) or (folder := private_folder()) is None:
        return
    os.environ.setdefault("MPLCONFIGDIR", str(folder / "matplotlib"))
    # torch names its own folder after the user, who in a container may have no name.
    os.environ.setdefault("TORCHINDUCTOR_CACHE_DIR", str(folder / "torch"))
    if not os.path.isdir(_user_cache() / "huggingface"):
        os.environ.setdefault("HF_HOME", str(folder / "huggingface"))


@cache
def private_folder() -> Path | None:
    """In the user's cache, or else among the temporary files, where the next run finds it again."""
    usual = _user_cache() / "gardenpath"
    if _can_write(usual.parent):
        with suppress(OSError):
            usual.mkdir(0o700)
        if _is_private(usual):
            return usual.resolve()
    # Anyone could take a fixed name first, so the name is random and the owner tells it apart.
    with suppress(OSError):
        for found in sorted(Path(tempfile.gettempdir()).glob("gardenpath-cache-*")):
            if _is_private(found):
                return found.resolve()
        if _is_private(made := Path(tempfile.mkdtemp(prefix="gardenpath-cache-"))):
            return made.resolve()
        made.rmdir()
    return None


def _user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))


def _can_write(folder: Path) -> bool:
    if folder.parts[:1] == ("~",):  # a user with no home at all
        return False
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _is_private(folder: Path) -> bool:
    """Nobody else can write in it, or put another folder in its place."""
    if not hasattr(os, "geteuid"):  # Windows gives each user both places
        return _can_write(folder)
    try:
        own, above = folder.lstat(), [parent.stat() for parent in folder.resolve().parents]
    except OSError:
        return False
    shared = stat.S_IWGRP | stat.S_IWOTH
    return (
        stat.S_ISDIR(own.st_mode)
        and own.st_uid == os.geteuid()
        and not own.st_mode & shared
        and all(parent.st_uid in (0, os.geteuid()) for parent in above)
        and all(parent.st_mode & stat.S_ISVTX or not parent.st_mode & shared for parent in above)
        and _can_write(folder)
    )
