"""Every cell of a run in memory, by column, so that sorting or filtering 100,000 rows takes milliseconds."""

import csv
import re
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from mscnet.errors import UsageError
from mscnet.measures.columns import COLUMNS
from mscnet.viewer.run import Run

TEXT_COLUMNS = frozenset(column.name for column in COLUMNS if column.type is str)
UNREVIEWED = "unreviewed"
BATCH_ROWS = 500
_FIGURES = re.compile(r"\b\d+([.,]\d+)*\b")


@dataclass(frozen=True)
class Labels:
    """A column of text: row `i` holds `names[codes[i]]`."""

    names: list[str]
    codes: np.ndarray

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Labels":
        known: dict[str, int] = {}
        codes = np.fromiter((known.setdefault(text, len(known)) for text in texts), np.intp)
        return cls(list(known), codes)


class Cells:
    """The parsed cells of each row that has been asked for. A row is read again only when it has been redone."""

    def __init__(self, run: Run) -> None:
        self._run = run
        names = run.method.columns
        self._vocabularies: dict[str, dict[str, int]] = {name: {} for name in names if name in TEXT_COLUMNS}
        # The table has seven digits, which float32 tells apart. Text is stored as its place in the vocabulary.
        self._values = np.empty((len(names), 0), np.float32)
        self._slots: dict[str, int] = {}
        self._revisions: dict[str, int] = {}
        self._lock = threading.Lock()

    def slots(self, images: list[str]) -> np.ndarray:
        """Where these rows are kept."""
        with self._lock:
            entries, read = self._run.entries, self._revisions
            fresh = {image: entries[image].revision for image in images if entries[image].revision != read.get(image)}
            if fresh:
                first = self._values.shape[1]
                self._values = self._grown(fresh)
                self._slots.update(zip(fresh, range(first, first + len(fresh)), strict=True))
                read.update(fresh)
            return np.fromiter(map(self._slots.__getitem__, images), np.intp, len(images))

    def column(self, name: str, slots: np.ndarray) -> np.ndarray | Labels:
        values = self._values[self._run.method.columns.index(name), slots]
        return Labels(list(self._vocabularies[name]), values.astype(np.intp)) if name in TEXT_COLUMNS else values

    def _grown(self, images: dict[str, int]) -> np.ndarray:
        first = self._values.shape[1]
        values = np.pad(self._values, ((0, 0), (0, len(images))))
        rows = csv.reader(cells for _, cells in self._run.cells(images))
        for start in range(first, values.shape[1], BATCH_ROWS):
            by_column = zip(*islice(rows, BATCH_ROWS), strict=True)
            for name, texts, stored in zip(self._run.method.columns, by_column, values, strict=True):
                stored[start : start + len(texts)] = self._parsed(name, texts)
        return values

    def _parsed(self, name: str, texts: tuple[str, ...]) -> list[float]:
        if (known := self._vocabularies.get(name)) is not None:
            return [known.setdefault(text, len(known)) for text in texts]
        return [float(text) if text else np.nan for text in texts]


class Snapshot:
    """The rows at one moment, in the table's order. Nothing is read before it is needed, so the first page is quick."""

    def __init__(self, run: Run, cells: Cells) -> None:
        self.version = run.version
        self.images = run.images()
        self._run, self._cells = run, cells

    def column(self, name: str) -> np.ndarray | Labels:
        """A column of the table, with NaN for an empty number, or `cause`: why rows are not ok, without figures."""
        if name == "review":
            return self._verdicts
        if name == "cause":
            return self._causes
        if name not in self._run.method.columns:
            raise UsageError(f"the table has no column {name!r}")
        return self._cells.column(name, self._slots)

    def numbers(self, name: str) -> np.ndarray:
        if isinstance(column := self.column(name), Labels):
            raise UsageError(f"the column {name!r} holds no numbers")
        return column

    def labels(self, name: str) -> Labels:
        if not isinstance(column := self.column(name), Labels):
            raise UsageError(f"the column {name!r} holds no text")
        return column

    @cached_property
    def searchable(self) -> list[str]:
        return [f"{image}\n{self._run.review(image).note}".casefold() for image in self.images]

    @cached_property
    def _slots(self) -> np.ndarray:
        return self._cells.slots(self.images)

    @cached_property
    def _verdicts(self) -> Labels:
        return Labels.of(self._run.review(image).verdict or UNREVIEWED for image in self.images)

    @cached_property
    def _causes(self) -> Labels:
        entries = map(self._run.entries.__getitem__, self.images)
        return Labels.of("" if entry.status == "ok" else _FIGURES.sub("…", entry.reason) for entry in entries)


class Index:
    def __init__(self, run: Run) -> None:
        self._run, self._cells = run, Cells(run)
        self._snapshot = Snapshot(run, self._cells)

    def now(self) -> Snapshot:
        self._run.refresh()
        if self._snapshot.version != self._run.version:
            self._snapshot = Snapshot(self._run, self._cells)
        return self._snapshot
