"""A model for each data set, beside the best published: python benchmarks/one_set.py DATA RUN [OPTION...]

Fine-tunes the bundled model on one set's training photographs with `mscnet train`, to which the options go.
"""

import subprocess
import sys
from functools import partial
from pathlib import Path

from mscnet.evaluation.layouts import open_datasets
from mscnet.evaluation.predictions import predict_with
from mscnet.evaluation.scoring import evaluate, mean_scores
from mscnet.model import Model

SETS = ("DRIVE", "STARE", "CHASE_DB1", "HRF")


def main(data, run, *options):
    for name in SETS:
        folder, trained = Path(data) / name, Path(run) / name
        command = ["train", folder, "-o", trained, "--from", "default", "--recipe", "one-set", *options]
        subprocess.run([sys.executable, "-m", "mscnet", *command], check=True, stdout=sys.stderr)
        predict = partial(predict_with, Model(trained))
        scores = mean_scores(each.scores for each in evaluate(open_datasets(folder)[0], predict))
        print(f"| {name} | {scores['dice']:.3f} | {scores['centerline_f1']:.3f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
