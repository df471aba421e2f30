"""Changes to the paper's training, tried on a validation split: python benchmarks/paper_changes.py DATA RUN

The network trains on 15 of DRIVE's training photographs, and is scored on the other five. RUN is a folder of
`mscnet reproduce`, and the trials that it holds are not made again.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from pages import rewrite, table

from mscnet.evaluation.scoring import mean_scores
from mscnet.paper.budget import Budget
from mscnet.paper.experiments import run_network
from mscnet.paper.folds import find_datasets, split_into_folds
from mscnet.paper.methods import CROSS_ENTROPY, METHODS, TURNS
from mscnet.paper.published import SIDES
from mscnet.paper.store import Store
from mscnet.training.recipe import read_recipe
from mscnet.training.run import choose_device

CHANGES = {"None": {}, "Cross-entropy": CROSS_ENTROPY, "Turns": TURNS, "Both": CROSS_ENTROPY | TURNS}


def main(data, store, method):
    [whole] = split_into_folds(find_datasets(data, ["DRIVE"])[0][0])
    held = whole.training[::4]
    fold = replace(whole, training=tuple(case for case in whole.training if case not in held), test=held)
    rows = []
    for title, change in CHANGES.items():
        trial = replace(method, name=f"validation-{method.name}-{title.lower()}", **change)
        if not store.folds("DRIVE", trial.name):
            run_network(store, fold, trial, SIDES["DRIVE"], choose_device("auto"), lambda *_: None)
        means = mean_scores(store.scores("DRIVE", trial.name, "vessel").values())
        rows.append([title, f"{means['acc']:.4f}", f"{means['auc']:.4f}", f"{means['dice']:.3f}"])
    rewrite("paper.md", "changes", table(["Change", "ACC", "AUC", "Dice"], rows))


if __name__ == "__main__":
    methods = {method.name: method for method in METHODS if "vessel" in method.outputs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("run", type=Path)
    parser.add_argument("--method", choices=methods, default="s-branch")
    parser.add_argument("--recipe", default="paper-reduced")
    arguments = parser.parse_args()
    main(arguments.data, Store(arguments.run, Budget(read_recipe(arguments.recipe))), methods[arguments.method])
