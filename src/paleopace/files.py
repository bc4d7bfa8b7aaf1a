"""Writing files so that a failure leaves the old ones as they were."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from paleopace.errors import InputError

FilePath = str | PathLike[str]


def writable_path(path: FilePath) -> Path:
    """Check that a file could be made at a path, before any work is spent on it."""
    target = Path(path).expanduser().resolve()
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: the folder {target.parent} does not exist.")
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device, not a file.")
    return target


@contextmanager
def replacing(path: FilePath) -> Iterator[Path]:
    """Yield a temporary path, whose file takes the place of `path` once the block succeeds."""
    target = writable_path(path)
    with TemporaryDirectory(dir=target.parent, prefix=".paleopace-") as folder:
        draft = Path(folder, target.name)
        yield draft
        draft.replace(target)
