"""Which rows the page asks for, and in which order."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from starlette.datastructures import QueryParams

from mscnet.errors import UsageError
from mscnet.viewer.cells import Labels
from mscnet.viewer.snapshot import Snapshot


def tags(column: str, text: str) -> list[str]:
    """What a cell of text can be filtered by."""
    return text.split(";") if column == "flags" else [text]


@dataclass(frozen=True)
class Selection:
    """A row passes if, in each column, it has one of the `wanted` tags, none of the `unwanted`, and is in range."""

    search: str = ""
    wanted: Mapping[str, set[str]] = field(default_factory=dict)
    unwanted: Mapping[str, set[str]] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    sort: str = "image"
    descending: bool = False

    @classmethod
    def parse(cls, query: QueryParams) -> "Selection":
        """From `search=TEXT`, `is=COLUMN:TAG`, `not=COLUMN:TAG`, `range=COLUMN:LOW:HIGH` and `sort=[-]COLUMN`."""
        sort = query.get("sort", "image")
        return cls(
            query.get("search", "").strip().casefold(),
            _tags_by_column(query.getlist("is")),
            _tags_by_column(query.getlist("not")),
            dict(map(_range, query.getlist("range"))),
            sort.removeprefix("-"),
            sort.startswith("-"),
        )

    def tests(self, rows: Snapshot) -> dict[str, np.ndarray]:
        """For each column with a filter, the rows that pass it."""
        columns = rows.columns({*self.ranges, *self.wanted, *self.unwanted})
        passed = {name: self._test(name, column) for name, column in columns.items()}
        if self.search:
            passed["image"] = np.array([self.search in text for text in rows.searchable], bool)
        return passed

    def order(self, rows: Snapshot) -> np.ndarray:
        """The places in `rows.images` of those that pass. Empty cells come last in either direction."""
        places = np.flatnonzero(passing_all(self.tests(rows), rows))
        keys = places if self.sort == "image" else _sort_keys(rows.columns([self.sort])[self.sort])[places]
        return places[np.argsort(-keys if self.descending else keys, kind="stable")]

    def _test(self, name: str, column: np.ndarray | Labels) -> np.ndarray:
        if isinstance(column, Labels) == (name in self.ranges):
            raise UsageError(f"wrong filter for {name!r}: numbers take a range, and text takes a value")
        if isinstance(column, Labels):
            return self._tagged(name, column)
        low, high = self.ranges[name]
        return (column >= low) & (column <= high)

    def _tagged(self, name: str, labels: Labels) -> np.ndarray:
        wanted, unwanted = self.wanted.get(name), self.unwanted.get(name, set())
        found = (set(tags(name, text)) for text in labels.names)
        return np.array([bool(not wanted or own & wanted) and not own & unwanted for own in found], bool)[labels.codes]


def passing_all(tests: Mapping[str, np.ndarray], rows: Snapshot, *, but: str | None = None) -> np.ndarray:
    others = (passed for name, passed in tests.items() if name != but)
    return np.logical_and.reduce([np.ones(len(rows.images), bool), *others])


def _tags_by_column(terms: list[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for term in terms:
        name, _, tag = term.partition(":")
        found.setdefault(name, set()).add(tag)
    return found


def _range(term: str) -> tuple[str, tuple[float, float]]:
    try:
        name, low, high = term.split(":")
        return name, (float(low or "-inf"), float(high or "inf"))
    except ValueError:
        raise UsageError(f"a range is COLUMN:LOW:HIGH, not {term!r}") from None


def _sort_keys(column: np.ndarray | Labels) -> np.ndarray:
    if not isinstance(column, Labels):
        return column
    ranks = {text: rank for rank, text in enumerate(sorted(column.names)) if text}
    return np.array([ranks.get(text, np.nan) for text in column.names])[column.codes]
