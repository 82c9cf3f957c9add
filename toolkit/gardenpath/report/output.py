"""A study's folder: which files in it are ours, and replacing them all or none."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from gardenpath.errors import InputError
from gardenpath.files import refuse_overwrite, write_text
from gardenpath.report import unlisted

PRIVATE = "private"
CACHE = ".gardenpath"
LISTING = ".gardenpath-files.json"
STAGE = "unfinished"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listing(folder: Path) -> dict[str, Any]:
    """`study` marks whose folder it is, and `files` has the hashes that each of ours may have."""
    listing = unlisted.read_json(folder / LISTING)
    if isinstance(listing, dict) and isinstance(listing.get("files"), dict):
        return listing
    return {"files": {name: [_digest(folder / name)] for name in unlisted.files_of_report(folder)}}


def _mark(study: Path, folder: Path) -> str:
    """The way from the folder to its study, which moving both together does not change."""
    study, folder = study.resolve(), folder.resolve()
    way = os.path.relpath(study, folder) if study.drive == folder.drive else study
    return hashlib.sha256(Path(way).as_posix().encode()).hexdigest()


def default_folder(study: Path, title: str) -> Path:
    """reports/NAME, or NAME-2 and so on if another study has that."""
    name = study.resolve().parent.name if study.stem == "study" else study.stem

    def is_free(folder: Path) -> bool:
        listing = _listing(folder)
        if "study" in listing:
            return bool(listing["study"] == _mark(study, folder))
        return not listing["files"] or unlisted.is_report_of(folder, _digest(study), title)

    folders = (Path("reports", f"{name}-{n}" if n > 1 else name) for n in count(1))
    return next(filter(is_free, folders))


@dataclass
class Output:
    folder: Path
    study: Path
    restricted: bool = False
    inputs: list[Path] = field(default_factory=list)

    @property
    def cache(self) -> Path:
        """It holds the sentences."""
        return self.folder / PRIVATE / CACHE if self.restricted else self.folder / CACHE

    def protect(self, given: Path) -> None:
        if given.is_dir():
            # The folder may hold inputs, as long as nothing is written in their place.
            if not given.resolve().is_relative_to(self.folder.resolve()):
                refuse_overwrite(self.folder, [given])
            refuse_overwrite(self.folder / "report.html", [given])
        refuse_overwrite(self.cache, [given])
        self.inputs.append(given)

    def prepare(self) -> None:
        """Refuse now what would be refused after the work is done."""
        self._check(
            ["report.html", "methods.txt", "provenance.json"], _listing(self.folder)["files"]
        )
        for hidden in (self.cache, *([self.folder / PRIVATE] if self.restricted else [])):
            _ignore_in_git(hidden)

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """A scratch folder, whose files replace the last run's once they are all written."""
        stage = self.cache / STAGE
        shutil.rmtree(stage, ignore_errors=True)
        try:
            yield stage / "new"
            self._replace(stage / "new", stage / "old")
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be written ({error}).") from None
        finally:
            shutil.rmtree(stage, ignore_errors=True)

    def _is_ours(self, name: str, known: dict[str, list[str]]) -> bool:
        path = self.folder / name
        inside = path.resolve().is_relative_to(self.folder.resolve())
        return inside and path.is_file() and _digest(path) in known.get(name, ())

    def _check(self, names: list[str], known: dict[str, list[str]]) -> None:
        for name in names:
            refuse_overwrite(self.folder / name, self.inputs)
            if os.path.lexists(self.folder / name) and not self._is_ours(name, known):
                why = "has been changed since gardenpath wrote it"
                raise InputError(
                    f"{self.folder / name} {why if name in known else 'is not from gardenpath'}, "
                    "and the study would replace it. Move it, or choose another folder with -o."
                )

    def _stale(self, new: dict[str, str], known: dict[str, list[str]]) -> list[str]:
        """What an earlier run wrote and this one did not would mislead, or leak."""
        names = [name for name in known if name not in new]
        if self.restricted and "merged.csv" in names:
            self._check(["merged.csv"], known)
        inputs = {path.resolve() for path in self.inputs}
        ours = {n: (self.folder / n).resolve() for n in names if self._is_ours(n, known)}
        return [name for name, path in ours.items() if inputs.isdisjoint([path, *path.parents])]

    def _replace(self, staged: Path, backup: Path) -> None:
        files = sorted(path for path in staged.rglob("*") if path.is_file())
        new = {path.relative_to(staged).as_posix(): _digest(path) for path in files}
        earlier = _listing(self.folder)
        known = earlier["files"]
        either = known | {name: [*known.get(name, ()), digest] for name, digest in new.items()}
        self._check([name for name in new if not self._is_ours(name, either)], known)
        self._check(list(new), either)
        stale = self._stale(new, known)
        if any((staged / PRIVATE).glob("*")):
            _ignore_in_git(self.folder / PRIVATE)
        # Even if the process is killed among the moves, the next run knows every file as ours.
        self._list(earlier | {"files": either})
        moves = [(self.folder / name, backup / name) for name in stale]
        for name in sorted(new, key=lambda name: name == "report.html"):
            moves += [(self.folder / name, backup / name), (staged / name, self.folder / name)]
        _move_all(moves)
        hashes = {name: [digest] for name, digest in new.items()}
        self._list({"study": _mark(self.study, self.folder), "files": hashes})
        (self.folder / unlisted.OLD_LISTING).unlink(missing_ok=True)
        if self.restricted:
            _empty_cache(self.folder / CACHE)

    def _list(self, listing: dict[str, Any]) -> None:
        write_text(self.folder / LISTING, json.dumps(listing, indent=1) + "\n")


def _ignore_in_git(folder: Path) -> None:
    if not (folder / ".gitignore").exists():
        write_text(folder / ".gitignore", "*\n")


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    begun = []
    try:
        for source, target in moves:
            if source.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                begun.append((source, target))
                source.replace(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.replace(source)
        raise


def _empty_cache(cache: Path) -> None:
    shutil.rmtree(cache / STAGE, ignore_errors=True)
    for path in cache.glob("*"):
        if re.search(r"[0-9a-f]{64}", path.name):
            path.unlink()
