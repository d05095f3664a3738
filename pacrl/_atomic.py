"""Writing a file so that it is either whole or absent."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def destination(name: str | os.PathLike[str]) -> Path:
    """Where a file would be written, or an error if it cannot be. Ask before the work that is to go in it."""
    path = Path(os.path.realpath(Path(name).expanduser()))  # write through a link, not over it
    if not path.parent.is_dir():
        raise FileNotFoundError(f"there is no folder {path.parent} to save {path.name} in")
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"the folder {path.parent} is write-protected")
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return path
    # A rename would destroy a pipe, a device or a protected file without asking.
    if not stat.S_ISREG(mode):
        raise OSError(f"{path} is not an ordinary file; choose another name")
    if not (mode & stat.S_IWUSR and os.access(path, os.W_OK)):  # root has access whatever the mode
        raise PermissionError(f"{path} is write-protected; make it writable, or choose another name")
    return path


@contextmanager
def replacing(name: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A new file that takes the place and the permissions of ``name``, if the block ends without error."""
    path = destination(name)
    draft = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        with draft.open("xb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
