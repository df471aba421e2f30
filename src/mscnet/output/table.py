"""`measurements.csv`."""

import csv
import io
from collections.abc import Mapping
from pathlib import Path

from mscnet.output.atomic import write_atomically


def save_single(out: Path, image: str, row: Mapping[str, object], files: Mapping[str, bytes]) -> None:
    """Store one result as a run of its own: its files below `images/`, and its row."""
    for name, content in files.items():
        write_atomically(out / "images" / image / name, content)
    text = io.StringIO()
    csv.writer(text).writerows([["image", *row], [image, *row.values()]])
    write_atomically(out / "measurements.csv", text.getvalue().encode())
