"""The cohort at a glance: how many rows have each tag, and how each measurement is spread."""

from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np

from mscnet.viewer.cells import Labels
from mscnet.viewer.selection import Selection, passing_all, tags
from mscnet.viewer.snapshot import Snapshot

BINS = 24
TAIL = 0.002


def summarise(rows: Snapshot, selection: Selection, columns: Collection[str]) -> dict[str, dict[str, Any]]:
    tests = selection.tests(rows)
    counts, histograms = {}, {}
    for name, column in rows.columns(columns).items():
        if isinstance(column, Labels):
            # Its own filter is left out, so that the count beside a tag is what choosing it would add.
            counts[name] = _counts(name, column, passing_all(tests, rows, but=name))
        else:
            histograms[name] = _histogram(column, passing_all(tests, rows))
    return {"counts": counts, "histograms": histograms}


def _counts(name: str, column: Labels, chosen: np.ndarray) -> list[tuple[str, int]]:
    """The run's commonest tags come first whatever is chosen, so that nothing moves under the pointer."""
    in_run: Counter[str] = Counter()
    in_choice: Counter[str] = Counter()
    for counter, codes in ((in_run, column.codes), (in_choice, column.codes[chosen])):
        for code, count in enumerate(np.bincount(codes).tolist()):
            counter.update(dict.fromkeys(tags(name, column.names[code]), count))
    return [(tag, in_choice[tag]) for tag, count in in_run.most_common() if count]


def _histogram(values: np.ndarray, chosen: np.ndarray) -> dict[str, Any] | None:
    """The end bins also hold the farthest outliers, a few of which would otherwise squeeze the rest into one bin."""
    present = np.isfinite(values)
    if not present.any():
        return None
    every, some = values[present], values[present & chosen]
    low, high = np.quantile(every, [TAIL, 1 - TAIL], method="nearest")
    edges = np.histogram_bin_edges([low, high], BINS)
    if (every % 1 == 0).all():  # bins of unequal numbers of integers would draw a comb
        step = np.ceil((high - low + 1) / BINS)
        edges = np.arange(low - 0.5, high + step, step)

    def binned(values: np.ndarray) -> list[int]:
        return np.histogram(values.clip(low, high), edges)[0].tolist()

    return {
        "edges": edges.tolist(),
        "run": binned(every),
        "chosen": binned(some),
        "axis": [low, high],
        "quartiles": np.quantile(some, [0, 0.25, 0.5, 0.75, 1]).tolist() if len(some) else None,
    }
