"""Files appear whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, content: bytes | Iterable[bytes], *, durably: bool = False) -> None:
    """Replace `path`, which must have one writer at a time. `durably` makes it outlast a power cut, which is slow."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next attempt clears what a killed process left.
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as stream:
            stream.writelines([content] if isinstance(content, bytes) else content)
            if durably:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
