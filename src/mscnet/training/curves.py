"""A run's history as a table and a picture."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from mscnet.evaluation.scoring import Scores
from mscnet.output.atomic import write_atomically


def save_curves(history: Sequence[Scores], run: Path) -> None:
    """Write `history.csv` and `curves.png`."""
    columns = list(dict.fromkeys(name for row in reversed(history) for name in row))
    table = io.StringIO()
    writer = csv.DictWriter(table, columns)
    writer.writeheader()
    writer.writerows(history)
    write_atomically(run / "history.csv", table.getvalue().encode())

    names = [name for name in columns if name not in ("step", "seconds")]
    figure = Figure((3.2 * len(names), 3), layout="constrained")
    for name, axes in zip(names, figure.subplots(1, len(names), sharex=True, squeeze=False)[0], strict=True):
        rows = [row for row in history if name in row]
        axes.plot([row["step"] for row in rows], [row[name] for row in rows], marker="o")
        axes.set(xlabel="step", title="training loss" if name == "loss" else f"held-out {name.replace('_', ' ')}")
        axes.grid(alpha=0.3)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    write_atomically(run / "curves.png", picture.getvalue())
