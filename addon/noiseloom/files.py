"""Name a file, and write it whole or not at all."""

import errno
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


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
    """Without the characters that some system forbids in a file's name. Letters of every script stay."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]|^\.', "_", name)
