"""Stored results -> the rows of Tables 3 to 7, with the paper's figures beside ours."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from mscnet.evaluation.scoring import mean_scores
from mscnet.output.atomic import write_atomically
from mscnet.paper.folds import FOLDS
from mscnet.paper.published import Row, published_rows
from mscnet.paper.store import FILTERS, Store, read_result

NOT_RUN = "not run"
PIXEL_SCORES = ("se", "sp", "acc", "auc")
Cells = dict[str, Any]


def timed_network(row: Row) -> str:
    """The loss plays no part in inference, so two of Table 7's rows are one network."""
    return row.key.removesuffix("-without-cldice")


def table_rows(store: Store, table: int) -> list[Cells]:
    """A value that was not measured, or that the paper does not give, is None."""
    cells = _timing_cells if table == 7 else _score_cells
    return [{"dataset": row.dataset, "method": row.method} | cells(store, row) for row in published_rows(table)]


def write_tables(store: Store, tables: Iterable[int]) -> None:
    for table in tables:
        rows, text = table_rows(store, table), io.StringIO()
        writer = csv.DictWriter(text, list(rows[0]))
        writer.writeheader()
        writer.writerows(
            {name: f"{cell:.6g}" if isinstance(cell, float) else cell for name, cell in row.items()} for row in rows
        )
        write_atomically(store.run / f"table{table}.csv", text.getvalue().encode())


def _score_cells(store: Store, row: Row) -> Cells:
    method, task = row.source
    done, scores = len(store.folds(row.dataset, method)), store.scores(row.dataset, method, task)
    means, count = mean_scores(scores.values()), FOLDS[row.dataset]
    names = [*PIXEL_SCORES, "dice", "centerline_f1", "pieces", "pieces_error"]
    names += [*([] if task == "vessel" else ["thickness_px"]), *(f"{name}_field" for name in PIXEL_SCORES)]
    return {
        "status": "ok" if done == count else f"{done} of {count} folds" if done else NOT_RUN,
        "budget": None if not done else "untrained" if method in FILTERS else store.budget.label,
        "photographs": len(scores) or None,
        **{name: means.get(name) for name in names},
        **{f"paper_{name}": row.figures.get(name) for name in PIXEL_SCORES},
        "paper_note": "ACC is not between SE and SP" if row.impossible else None,
    }


def _timing_cells(store: Store, row: Row) -> Cells:
    # All rows come from one kind of device: the GPU, once there are any of its timings.
    device = "cuda" if store.timing(row.dataset, row.key, "cuda").parents[1].is_dir() else "cpu"
    path = store.timing(row.dataset, timed_network(row), device)
    timing = read_result(path) if path.exists() else {}
    return {
        **{name: timing.get(name) for name in ("parameters_m", "seconds", "tuned_seconds", "side", "device")},
        "status": "ok" if timing else NOT_RUN,
        **{f"paper_{name}": figure for name, figure in row.figures.items()},
    }
