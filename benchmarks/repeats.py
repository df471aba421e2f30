"""Agreement between two photographs of one eye, and how it rises when only the better pairs are kept.

python benchmarks/repeats.py DATA [--model MODEL] [--figure docs/images/repeats.png] [--table rows.csv]
"""

import argparse
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from agreement import icc

import mscnet

HEADLINES = (
    "fractal_dimension",
    "crae_px",
    "crve_px",
    "avr",
    "tortuosity",
    "vessel_density",
    "caliber_px",
    "length_px",
    "bifurcations",
    "disc_diameter_px",
)
KEPT = {"All pairs": 1, "Better two thirds": 2 / 3, "Best third": 1 / 3}
GRADABLE = 0.25
SIDES = {"OD": "right", "OI": "left"}


def analyzed(folder: Path, model: mscnet.Model) -> pd.DataFrame:
    rows = {}
    for path in sorted(folder.glob("*.jpg")):
        try:
            rows[path.stem[-1], path.stem[:-2]] = mscnet.analyze(path, model=model).row()
        except mscnet.InputError as error:
            print(f"{path.name}: {error}")
            rows[path.stem[-1], path.stem[:-2]] = {"quality": 0.0}
    return pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["take", "eye"])).sort_index()


def interval(pairs: np.ndarray) -> np.ndarray:
    """The ICC's 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(pairs), size=(1000, len(pairs)))
    return np.percentile([icc(*pairs[draw].T) for draw in draws], [2.5, 97.5])


def print_agreement(table: pd.DataFrame, worse: pd.Series) -> None:
    print(f"| Column | {' | '.join(KEPT)} | 95% interval, two thirds | Limits of agreement, two thirds |")
    print("|---" * (len(KEPT) + 3) + "|")
    for column in HEADLINES:
        pairs = table[column].astype(float).unstack("take")
        kept = [pairs.loc[worse.index[: round(share * len(worse))]].dropna().to_numpy() for share in KEPT.values()]
        differences = np.diff(kept[1])
        cells = [f"{icc(*each.T):.2f} ({len(each)})" for each in kept]
        cells += ["{:.2f} to {:.2f}".format(*interval(kept[1]))]
        limit = 1.96 * differences.std(ddof=1)
        decimals = max(0, 1 - int(np.floor(np.log10(limit))))
        cells += [f"{differences.mean():+.{decimals}f} ± {limit:.{decimals}f}"]
        print(f"| `{column}` | {' | '.join(cells)} |")


def print_laterality(table: pd.DataFrame) -> None:
    truth = [SIDES[eye[-2:]] for _, eye in table.index]
    for name, chosen in (("all", table.quality >= 0), (f"quality ≥ {GRADABLE}", table.quality >= GRADABLE)):
        right, empty = (table.laterality == truth)[chosen].sum(), table.laterality[chosen].isna().sum()
        print(f"Laterality, {name}: {right} right, {chosen.sum() - right - empty} wrong, {empty} empty")


def draw_bland_altman(table: pd.DataFrame, better: pd.Index, figure: Path) -> None:
    _, panels = plt.subplots(2, len(HEADLINES) // 2, figsize=(15, 6), layout="constrained")
    for panel, column in zip(panels.flat, HEADLINES, strict=True):
        pairs = table[column].astype(float).unstack("take").dropna()
        means, differences, kept = pairs.mean(axis=1), pairs.b - pairs.a, pairs.index.isin(better)
        panel.scatter(means[kept], differences[kept], s=16, color="tab:blue", label="better two thirds")
        panel.scatter(means[~kept], differences[~kept], s=16, color="tab:orange", marker="x", label="worst third")
        for spreads, style in ((0, "-"), (-1.96, ":"), (1.96, ":")):
            panel.axhline(differences[kept].mean() + spreads * differences[kept].std(), color="tab:blue", ls=style)
        panel.set(title=column, xlabel="mean of the two", ylabel="second − first")
    panels.flat[0].legend()
    plt.savefig(figure, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--figure", type=Path)
    parser.add_argument("--table", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    table = analyzed(arguments.data / "repeats", mscnet.Model(arguments.model, threads=1))
    worse = table.quality.groupby("eye").min().sort_values(ascending=False)  # a pair is as good as its worse half
    better = worse.index[: round(2 / 3 * len(worse))]
    print(f"{len(worse)} pairs; the better two thirds have quality ≥ {worse[better].min():.2f}\n")
    print_agreement(table, worse)
    print_laterality(table)
    if arguments.figure:
        draw_bland_altman(table, better, arguments.figure)
    if arguments.table:
        table.to_csv(arguments.table)


if __name__ == "__main__":
    main()
