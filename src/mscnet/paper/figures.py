"""The counterparts of Figures 4 to 6: each set's first test photograph, whole and in detail."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from mscnet.evaluation.cases import Dataset
from mscnet.evaluation.labels import Labelled, read_case, read_sized_mask
from mscnet.evaluation.metrics import reference_skeleton
from mscnet.output.atomic import write_atomically
from mscnet.paper.folds import split_into_folds
from mscnet.paper.published import Row, published_rows
from mscnet.paper.store import Store
from mscnet.paper.tables import NOT_RUN

# Each figure's title, and the tables whose methods it shows.
FIGURES = {4: ("Vessels", (3,)), 5: ("Centerlines, not thinned", (4,)), 6: ("Ablations", (5, 6))}
_INCHES = 2.4  # for each panel


def draw_figures(store: Store, datasets: Sequence[Dataset]) -> list[int]:
    """Write `figure4.png` to `figure6.png`, and return the numbers of those that have something to show."""
    drawn = []
    for number, (title, tables) in FIGURES.items():
        strips = [
            (dataset, rows)
            for dataset in datasets
            for table in tables
            for rows in [[row for row in published_rows(table) if row.dataset == dataset.name]]
            if any(store.picture(dataset.name, *row.source).exists() for row in rows)
        ]
        if not strips:
            continue
        size = _INCHES * (2 + len(strips[0][1])), _INCHES * 2.15 * len(strips)
        figure = Figure(size, layout="constrained")
        figure.suptitle(f"{title}. Networks: {store.budget.label}")
        panels = figure.subplots(2 * len(strips), 2 + len(strips[0][1])).reshape(len(strips), 2, -1)
        for strip, (dataset, rows) in zip(panels, strips, strict=True):
            _draw_strip(strip, store, read_case(split_into_folds(dataset)[0].test[0]), rows)
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=150)
        write_atomically(store.run / f"figure{number}.png", picture.getvalue())
        drawn.append(number)
    return drawn


def _draw_strip(panels: np.ndarray, store: Store, labelled: Labelled, rows: Sequence[Row]) -> None:
    truth, shape = labelled.mask("vessel"), labelled.photo.shape
    pictures: dict[str, np.ndarray | str] = {
        f"{rows[0].dataset} {labelled.case.key}": labelled.photo.pixels,
        "Label": truth if rows[0].source[1] == "vessel" else reference_skeleton(truth),
    }
    for row in rows:
        path, done = store.picture(row.dataset, *row.source), store.result(row.dataset, row.source[0], 1).exists()
        pictures[row.method] = read_sized_mask(path, shape) if path.exists() else "run elsewhere" if done else NOT_RUN
    detail = tuple(slice(int(0.55 * size), int(0.8 * size)) for size in shape)
    for (whole, close), (title, picture) in zip(panels.T, pictures.items(), strict=True):
        whole.set_title(title, fontsize=10)
        if isinstance(picture, str):
            whole.text(0.5, 0.5, picture, ha="center", color="grey")
        else:
            whole.imshow(picture, cmap="gray", vmin=0, vmax=1)
            close.imshow(picture[detail], cmap="gray", vmin=0, vmax=1, interpolation="nearest")
            corner, (height, width) = (detail[1].start, detail[0].start), picture[detail].shape[:2]
            whole.add_patch(Rectangle(corner, width, height, fill=False, color="cyan", linewidth=0.7))
        whole.set_axis_off()
        close.set_axis_off()
