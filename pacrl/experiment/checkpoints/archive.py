"""The file: a zip archive of ``run.json``, the model as `pacrl.save` writes it, and the arrays' bytes."""

import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from pacrl import __version__, _atomic
from pacrl.mdp.files import load, save
from pacrl.mdp.models import MDP

_FORMAT, _VERSION = "pacrl.run", 1
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, EOFError, RuntimeError)


def model_bytes(mdp: MDP) -> bytes:
    """The content of a model's file."""
    with tempfile.TemporaryDirectory() as folder:
        save(mdp, path := Path(folder, "model.npz"))
        return path.read_bytes()


def write(
    path: str | os.PathLike[str], content: dict[str, Any], model: bytes, blocks: list[np.ndarray]
) -> None:
    """Replace the file, which at every moment is the whole old one or the whole new one."""
    header = {"format": _FORMAT, "format_version": _VERSION, "written_by": f"pacrl {__version__}"}
    text = json.dumps({**header, **content, "blocks": [len(block) for block in blocks]})
    with (
        _atomic.replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("run.json", text)
        archive.writestr("model.npz", model, zipfile.ZIP_STORED)
        with archive.open("arrays.bin", "w", force_zip64=True) as member:
            for block in blocks:
                member.write(block.data)


def read(path: Path) -> tuple[dict[str, Any], MDP, list[np.ndarray]]:
    """What `write` was given. Each member's checksum is tested as it is read."""
    foreign = ValueError(f"{path} is not a run that pacrl saved")
    with path.open("rb") as file:
        head = file.read(38)  # up to the end of the first member's name
        if not b"PK\x03\x04".startswith(head[:4]):
            raise foreign
        with damage_reported(path, OSError, zipfile.BadZipFile, zlib.error), zipfile.ZipFile(file) as archive:
            # What is left of a file that was cut short may pass for the model's own archive.
            listed = "run.json" in archive.namelist() or head.endswith(b"run.json")
            content: Any = json.loads(archive.read("run.json")) if listed else None
            ours = isinstance(content, dict) and content.get("format") == _FORMAT
            if ours and (version := content["format_version"]) == _VERSION:
                return content, _model(archive.read("model.npz")), _blocks(archive, content["blocks"])
    if not ours:
        raise foreign
    if isinstance(version, int) and version > _VERSION:
        raise ValueError(
            f"{path} has format version {version}, newer than this release's {_VERSION}; upgrade pacrl"
        )
    raise ValueError(f"{path} has the unknown format version {version!r}")


@contextmanager
def damage_reported(path: Path, *others: type[Exception]) -> Iterator[None]:
    """Turn whatever goes wrong with a file's content into one kind of error."""
    symptoms: tuple[type[Exception], ...] = (*_DAMAGE, *others)
    try:
        yield
    except symptoms as error:
        raise ValueError(f"{path} is damaged or cut short ({type(error).__name__}: {error})") from error


def _model(content: bytes) -> MDP:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "model.npz")).write_bytes(content)
        return load(path)


def _blocks(archive: zipfile.ZipFile, sizes: list[int]) -> list[np.ndarray]:
    with archive.open("arrays.bin") as member:
        blocks = [np.frombuffer(member.read(size), np.uint8).copy() for size in sizes]
        if member.read(1) or list(map(len, blocks)) != sizes:
            raise ValueError("the arrays do not have their stated length")
    return blocks
