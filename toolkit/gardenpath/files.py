"""Where the bundled files are, and how any file is read and safely written."""

import gzip
import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gardenpath.errors import InputError

_package = Path(__file__).parent
# A wheel carries the data folders inside the package; a checkout has them at its top.
BUNDLED = _package / "bundled" if (_package / "bundled").is_dir() else _package.parents[1]
NORMS = BUNDLED / "norms"
MODEL_FORMAT = 1


def read_bytes(path: str | Path) -> bytes:
    path = Path(path)
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except FileNotFoundError:
        raise InputError(f"{path}: no such file. Check the path.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read ({error}).") from None


def read_text(path: str | Path) -> str:
    """UTF-8, UTF-16 or an older Western encoding, with any kind of line end."""
    data = read_bytes(path)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from ftfy import guess_bytes  # it reads UTF-8 too, but takes a second for 100 MB

        text = guess_bytes(data)[0]
    del data
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{path}, line {line}: this is not plain text. Save the file as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def refuse_overwrite(output: str | Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Stop unless `output`, a file or a folder, is apart from every input, by whatever path."""
    if output is None:
        return
    for given in (Path(name) for name in inputs if name and os.path.exists(name)):
        if _is_within(output, given):
            place = "one of the inputs" if _is_within(given, output) else f"in the input {given}"
        elif _is_within(given, output):
            place = f"a folder that holds the input {given}"
        elif os.path.isfile(output) and any(_is_within(output, p) for p in given.rglob("*")):
            place = f"linked from the input {given}"
        else:
            continue
        raise InputError(f"{output} is {place}. Choose another place for the output.")


def _is_within(path: str | Path, other: str | Path) -> bool:
    """By the files themselves, so that links and a disk that ignores case make no difference."""
    real = Path(os.path.realpath(path))
    return os.path.exists(other) and any(
        os.path.exists(place) and place.samefile(other) for place in (real, *real.parents)
    )


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """A scratch path that replaces `path` only once it is written whole."""
    path = Path(path)
    scratch = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror or error}).") from None


def write_text(path: str | Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def read_manifest(folder: Path, kind: str) -> dict[str, Any]:
    """A trained model's `model.json`, if this release can open the model."""
    path = folder / "model.json"
    try:
        manifest = json.loads(read_bytes(path))
        found, version = manifest["kind"], int(manifest["format"])
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise InputError(f"{path}: not a model's manifest. Train the model again.") from None
    if found != kind:
        raise InputError(f"{folder} holds a {found} model, and a {kind} model is needed here.")
    if version > MODEL_FORMAT:
        raise InputError(f"{folder} has model format {version}. Upgrade gardenpath to open it.")
    return manifest


def model_digest(path: Path) -> str:
    """Of a file, or of all that a folder holds."""
    files = sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]
    return hashlib.sha256(b"".join(map(read_bytes, files))).hexdigest()
