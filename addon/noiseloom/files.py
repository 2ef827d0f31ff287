"""Name a file, and write it whole or not at all."""

import errno
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Windows takes these names for devices, in any case and with any ending.
_DEVICE = re.compile(r"^(CON|CONIN\$|CONOUT\$|PRN|AUX|NUL|(?:COM|LPT)[0-9¹²³])(?= *(?:\.|$))", re.IGNORECASE)
# File systems allow 255 bytes. The rest is left for what callers add: a map's name, numbers and an ending.
_LONGEST_NAME = 200


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a path to write to, which takes the place of `path` only if the block succeeds."""
    target = Path(path).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno or errno.EIO, error.strerror or str(error), os.fspath(path)) from None
    finally:
        with suppress(OSError):  # there is no draft after success, nor in a folder that cannot be written
            draft.unlink()


def safe_name(name: str) -> str:
    """A name that every system can give a file, with or without an ending. Letters of every script stay."""
    name = name.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
    # A leading dot hides a file, and Windows drops a trailing dot or space.
    name = re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]\Z', "_", name)
    return _DEVICE.sub(r"\1_", name) or "_"
