"""Figures 4 to 6, for docs/images: python benchmarks/paper_figures.py DATA RUN

RUN holds `mscnet reproduce`'s networks for DRIVE. They are shown on a photograph of HRF, whose license allows that.
"""

import sys
from functools import partial
from pathlib import Path

from pages import DOCS
from paper_tables import RECIPE

from mscnet.evaluation.labels import read_case, read_sized_mask
from mscnet.evaluation.layouts import open_datasets
from mscnet.export.png import mask_png
from mscnet.output.atomic import write_atomically
from mscnet.paper.budget import Budget
from mscnet.paper.experiments import filter_responses, network_responses
from mscnet.paper.figures import FIGURES, figure_of, figure_rows
from mscnet.paper.methods import METHODS
from mscnet.paper.published import published_rows
from mscnet.paper.scores import masks_by_task
from mscnet.paper.store import FILTERS, Store
from mscnet.training.recipe import read_recipe
from mscnet.training.run import choose_device
from mscnet.training.weights import WEIGHTS_NAME, Weights

EXAMPLE = "HRF-test-11_h"


def respond(store, name, labelled):
    if name in FILTERS:
        # CHASE's photographs are of this one's size.
        return filter_responses(name, "CHASE", labelled), store.folds("CHASE", name)[0]["thresholds"]
    # Stored results come without their weights, so the first seed that was trained in this folder is shown.
    folders = [each.model("DRIVE", name, 1) for each in store.repeats()]
    trained = next((folder for folder in folders if (folder / WEIGHTS_NAME).exists()), folders[0])
    weights, device = Weights.load(trained), choose_device("auto")
    network = weights.build(next(method for method in METHODS if method.name == name)).to(device)
    return network_responses(network, weights.info.preprocessing, device, labelled), weights.info.thresholds


def found(store, labelled, row):
    """Kept beside the run's other pictures, which are small enough to copy from a GPU machine."""
    name, task = row.source
    if not (path := store.picture("HRF", name, task)).exists():
        write_atomically(path, mask_png(masks_by_task(*respond(store, name, labelled))[task]))
    return read_sized_mask(path, labelled.photo.shape)


def shown(table):
    """Table 3's networks are those with cross-entropy."""
    if table == 3:
        return [row for row in published_rows(3) if row.dataset == "DRIVE" and (row.ours or row.key in FILTERS)]
    return figure_rows(table, "DRIVE")


def main(data, run):
    store = Store(Path(run), Budget(read_recipe(RECIPE)))
    [case] = [case for each in open_datasets(Path(data) / "pack") for case in each.cases if case.photo.stem == EXAMPLE]
    labelled = read_case(case, resampled=True)
    for number, (title, tables) in FIGURES.items():
        strips = [(EXAMPLE, labelled, shown(table)) for table in tables]
        figure = figure_of(title, strips, partial(found, store, labelled))
        figure.savefig(DOCS / "images" / f"figure{number}.webp", dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
