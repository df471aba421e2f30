"""Writes the tables of docs/paper.md: python benchmarks/paper_tables.py DATA

The paper's networks are not run: their scores are those in benchmarks/paper-results. The default model is.
"""

import shutil
import sys
import tempfile
import timeit
from functools import partial
from pathlib import Path

import torch
from pages import rewrite, table

from mscnet.evaluation.labels import read_case
from mscnet.evaluation.predictions import predict_with
from mscnet.evaluation.scoring import evaluate, mean_scores
from mscnet.models.model import Model
from mscnet.paper.budget import Budget
from mscnet.paper.claims import CLAIMS, differences
from mscnet.paper.folds import FOLDS, find_datasets
from mscnet.paper.methods import METHODS
from mscnet.paper.published import SIDES, published_rows
from mscnet.paper.report import markdown_table
from mscnet.paper.store import Store
from mscnet.paper.tables import NOT_RUN, PIXEL_SCORES, table_rows
from mscnet.paper.timing import count_parameters, time_network
from mscnet.training.method import COMPACT
from mscnet.training.recipe import read_recipe

RESULTS = Path(__file__).with_name("paper-results")
RECIPE = "paper-reduced"  # the budget that the tables show
CLAIM_SCORES = {
    ("vessel", "dice"): "Mask's Dice",
    ("vessel", "centerline_f1"): "Mask's centerline F1",
    ("centerline", "centerline_f1"): "Centerline's F1",
    ("centerline", "pieces_error"): "Centerline's error in pieces",
}


def budgets(run):
    """MSC-Net on DRIVE at each budget and seed."""
    [published] = [row.figures for row in published_rows(3) if (row.dataset, row.key) == ("DRIVE", "msc-net")]
    rows = [["Published", "", "", "", *(f"{published[name]:.4f}" for name in PIXEL_SCORES), ""]]
    for method, title in (("msc-net", "The paper's"), ("msc-net-ours", "Ours")):
        for recipe in ("paper-reduced", "paper-short", "paper"):
            for number, store in enumerate(Store(run, Budget(read_recipe(recipe))).repeats(), 1):
                if means := mean_scores(store.scores("DRIVE", method, "vessel").values()):
                    scores = [*(f"{means[name]:.4f}" for name in PIXEL_SCORES), f"{means['dice']:.3f}"]
                    rows.append([title, f"`{recipe}`", f"{store.budget.pixels / 1e6:,.0f}", number, *scores])
    return table(["Training", "Recipe", "Mpx", "Run", *map(str.upper, PIXEL_SCORES), "Dice"], rows)


def claims(store):
    def cell(found):
        digits = 0 if "pieces" in found.score else 3
        text = f"{found.mean:+.{digits}f} ± {found.high - found.mean:.{digits}f}".replace("-", "−")
        return text if found.verdict == "unclear" else f"{text}, {found.verdict}"

    found = {(each.claim, name, each.task, each.score): each for name in SIDES for each in differences(store, name)}
    rows = [
        [claim, f"{name} ({cells[0].count})", cells[0].seeds, *map(cell, cells)]
        for claim in CLAIMS
        for name in SIDES
        if all(cells := [found.get((claim, name, *key)) for key in CLAIM_SCORES])
    ]
    return table(["Claim", "Set (photographs)", "Seeds", *CLAIM_SCORES.values()], rows)


def default_model(store, data):
    """On the default model's test photographs, each of which some fold of MSC-Net was tested on too."""
    model, rows = Model(device="cpu", threads=1), []
    for dataset in find_datasets(data, SIDES)[0]:
        if len(store.folds(dataset.name, "msc-net")) < FOLDS[dataset.name]:
            continue
        ours = [each.scores for each in evaluate(dataset, partial(predict_with, model))]
        cases = dataset.split("test")
        stored = (store.scores(dataset.name, "msc-net", task) for task in ("vessel", "centerline"))
        theirs, lines = (mean_scores([scores[case.key] for case in cases]) for scores in stored)
        labelled, network = read_case(cases[0]), METHODS[0].network()
        image = model.info.preprocessing.view(labelled.photo.pixels, labelled.field).network_input()
        seconds = min(timeit.repeat(partial(model.run, image), number=1, repeat=3))
        timing = time_network(network, SIDES[dataset.name], torch.device("cpu"))
        for title, size, spent, means in (
            ("MSC-Net", timing["parameters_m"], timing["seconds"], theirs | {"centerline_f1": lines["centerline_f1"]}),
            ("Default", count_parameters(COMPACT.network()) / 1e6, seconds, mean_scores(ours)),
        ):
            scores = [
                f"{means['acc']:.4f}",
                f"{means['auc']:.4f}",
                f"{means['dice']:.3f}",
                f"{means['centerline_f1']:.3f}",
            ]
            rows.append([f"{dataset.name} ({len(cases)})", title, f"{size:.2f}", f"{spent:.2f}", *scores])
    return table(
        ["Set (photographs)", "Network", "Parameters, M", "Seconds", "ACC", "AUC", "Dice", "Centerline F1"], rows
    )


def main(data):
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        run = shutil.copytree(RESULTS, Path(folder) / "results").parent
        store = Store(run, Budget(read_recipe(RECIPE)))
        for number in range(3, 8):
            rows = [row for row in table_rows(store, number) if row["status"] != NOT_RUN]
            rewrite("paper.md", f"table{number}", markdown_table(rows, ("pieces_error", "budget", "device")))
        rewrite("paper.md", "budgets", budgets(run))
        rewrite("paper.md", "claims", claims(store))
        rewrite("paper.md", "default", default_model(store, Path(data)))


if __name__ == "__main__":
    main(*sys.argv[1:])
