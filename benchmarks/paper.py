"""The figures in docs/paper.md that `mscnet reproduce` does not write: B-COSFIRE against its own paper, and CPU times.

python benchmarks/paper.py DATA
"""

import argparse
import time
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import cv2
import torch

from mscnet.evaluation.labels import read_case
from mscnet.evaluation.metrics import auc
from mscnet.paper.convolutions import cheap_convolutions
from mscnet.paper.filters import COSFIRE, b_cosfire
from mscnet.paper.folds import find_datasets, split_into_folds
from mscnet.paper.methods import METHODS
from mscnet.paper.published import SIDES
from mscnet.paper.timing import count_parameters
from mscnet.training.loop import Trainer
from mscnet.training.recipe import read_recipe
from mscnet.training.samples import load_samples

PUBLISHED_AUC = {"DRIVE": 0.9614, "STARE": 0.9563, "CHASE": 0.9487}  # Azzopardi et al. 2015, inside the field
ROUNDS = 4


def cosfire(data):
    print("| Set | Photographs | AUC | Published | Symmetric filter alone | CPU seconds, median |")
    for dataset in find_datasets(data, SIDES)[0]:
        both, symmetric, seconds, bars = [], [], [], COSFIRE[dataset.name].bars
        for case in (case for fold in split_into_folds(dataset) for case in fold.test):
            labelled = read_case(case)
            pixels, inside, truth = labelled.photo.pixels, labelled.inside(), labelled.mask("vessel")
            began = time.process_time()
            response = b_cosfire(pixels, inside, bars)
            seconds.append(time.process_time() - began)
            both.append(auc(response[inside], truth[inside]))
            symmetric.append(auc(b_cosfire(pixels, inside, bars[:1])[inside], truth[inside]))
        scores = f"{fmean(both):.4f} | {PUBLISHED_AUC[dataset.name]} | {fmean(symmetric):.4f}"
        print(f"| {dataset.name} | {len(both)} | {scores} | {median(seconds):.2f} |")


@torch.no_grad()
def networks():
    print("| Network | Parameters, M | CPU seconds at 576 px, least of 3 |")
    image = torch.randn(1, 1, 576, 576)
    for method in METHODS:
        network, seconds = method.network().eval(), []
        for _ in range(3):
            began = time.process_time()
            network(image)
            seconds.append(time.process_time() - began)
        print(f"| {method.name} | {count_parameters(network) / 1e6:.3f} | {min(seconds):.2f} |")


def step_seconds(method, samples, cheap):
    """The mean over the recipe's batches. Before them a step sets the optimiser up, and after them one saves."""
    recipe, clock = read_recipe("paper-reduced"), []
    trainer = Trainer(method.network(), method, replace(recipe, steps=len(recipe.batches) + 2))
    with TemporaryDirectory() as folder, cheap_convolutions(trainer.network) if cheap else nullcontext():
        trainer.fit(samples, [], Path(folder) / "checkpoint", lambda *_: clock.append(time.process_time()))
    return (clock[-2] - clock[0]) / len(recipe.batches)


def steps(data):
    print(f"| Network | CPU seconds for a step, median of {ROUNDS} rounds | With cheap convolutions |")
    [dataset], _ = find_datasets(data, ["DRIVE"])
    for method in (each for each in METHODS if each.name in ("msc-net", "u-net")):
        samples = load_samples(dataset, dataset.split("train")[:2], method, SIDES["DRIVE"])
        # The two ways take turns, as a shared machine's speed drifts.
        rounds = [[step_seconds(method, samples, cheap) for cheap in (False, True)] for _ in range(ROUNDS)]
        plain, cheap = map(median, zip(*rounds, strict=True))
        print(f"| {method.name} | {plain:.2f} | {cheap:.2f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("cosfire", "networks", "steps"))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    if arguments.only in (None, "cosfire"):
        cosfire(arguments.data)
    if arguments.only in (None, "networks"):
        networks()
    if arguments.only in (None, "steps"):
        steps(arguments.data)
