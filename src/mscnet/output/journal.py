"""Append-only files of JSON lines. Whatever stops a writer costs at most its last line."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any


def append(path: Path, record: Mapping[str, Any], *, durably: bool = False) -> None:
    """Add one line. The caller must be the file's only writer."""
    line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
    with path.open("a+b") as stream:
        if stream.tell():
            stream.seek(-1, os.SEEK_END)
            line = line if stream.read(1) == b"\n" else b"\n" + line  # close off a torn line
        stream.write(line)
        if durably:
            stream.flush()
            os.fsync(stream.fileno())


class Tail:
    """Reads a journal that may still be growing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.position = 0

    def new_records(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The offset and content of each whole line since the last call."""
        if not self.path.exists():
            return
        with self.path.open("rb") as stream:
            stream.seek(self.position)
            for line in stream:
                if not line.endswith(b"\n"):
                    return
                offset = self.position
                self.position += len(line)
                try:
                    yield offset, json.loads(line.decode())
                except ValueError:
                    continue  # torn by a full disk or a power cut; that work is simply done again
