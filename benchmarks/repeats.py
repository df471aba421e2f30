"""Agreement between two photographs of one eye, and whether the standard errors foresee it. Rewrites docs/repeats.md.

python benchmarks/repeats.py DATA [--model MODEL] [--table rows.csv]
"""

import argparse
from pathlib import Path

import cv2
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from agreement import MISNAMED, icc
from pages import DOCS, rewrite, table

import mscnet

HEADLINES = (
    "fractal_dimension",
    "crae_px",
    "crve_px",
    "avr",
    "tortuosity",
    "vessel_density",
    "major_vessel_density",
    "major_tortuosity",
    "caliber_px",
    "length_px",
    "bifurcations",
    "disc_diameter_px",
)
NARROW_CAMERA = {1304, 1313, 1316, 1319}  # people
GOOD, FRAMING = 0.75, "zone_b_cut|disc_cut|few_"  # the filter that docs/quality.md advises
SIDES = {"OD": "right", "OI": "left"}


def analyzed(folder: Path, model: mscnet.Model) -> pd.DataFrame:
    rows = {}
    for path in sorted(folder.glob("*.jpg")):
        try:
            rows[path.stem[-1], path.stem[:-2]] = mscnet.analyze(path, model=model).row()
        except mscnet.InputError as error:
            print(f"{path.name}: {error}")
            rows[path.stem[-1], path.stem[:-2]] = {"status": "failed"}
    return pd.DataFrame(rows.values(), pd.MultiIndex.from_tuples(rows, names=["take", "eye"])).sort_index()


def interval(pairs: np.ndarray) -> np.ndarray:
    """The ICC's 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(pairs), size=(1000, len(pairs)))
    return np.percentile([icc(*pairs[draw].T) for draw in draws], [2.5, 97.5])


def of_one_camera(eyes: pd.Index) -> np.ndarray:
    return np.array([int(eye[:4]) not in NARROW_CAMERA for eye in eyes])


def pairs_of(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """`a` and `b`, and where there is one the `error` of their difference."""
    pairs = rows[column].astype(float).unstack("take")
    if f"{column}_se" in rows:
        pairs["error"] = np.hypot(*rows[f"{column}_se"].astype(float).unstack("take").to_numpy().T)
    return pairs.dropna().drop(list(MISNAMED), errors="ignore")


def surest_first(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs.loc[(pairs.error / (pairs.a + pairs.b)).sort_values().index]


def pass_filter(rows: pd.DataFrame) -> pd.Series:
    return (rows.quality >= GOOD) & ~rows["flags"].str.contains(FRAMING, na=True)


def agreement(rows: pd.DataFrame) -> str:
    def cell(pairs: pd.DataFrame) -> str:
        return f"{icc(pairs.a, pairs.b):.2f} ({len(pairs)})"

    is_sound, lines = pass_filter(rows).groupby("eye").all(), []
    for column in HEADLINES:
        pairs = pairs_of(rows, column)
        one = pairs[of_one_camera(pairs.index)]
        surer = cell(surest_first(one)[: round(2 / 3 * len(one))]) if "error" in one else ""
        bounds = "{:.2f} to {:.2f}".format(*interval(one[["a", "b"]].to_numpy()))
        apart = f"{np.median(np.abs(np.log(one.b / one.a))):.1%}"
        lines.append([f"`{column}`", cell(one), bounds, apart, surer, cell(pairs), cell(pairs[is_sound[pairs.index]])])
    header = ["Column", "One camera", "95% interval", "Median difference", "Its surer two thirds", "All cameras"]
    header.append("Their sound pairs")
    sides, count = rows.laterality == [SIDES[eye[-2:]] for _, eye in rows.index], len(rows)
    return (
        f"{table(header, lines)}\n\nOf the {count} photographs, {(rows.status == 'ok').sum()} are `ok`. Laterality is"
        f" right in {sides.sum()}, and empty in {rows.laterality.isna().sum()}."
    )


def errors(rows: pd.DataFrame) -> str:
    lines = []
    for column in (name for name in HEADLINES if f"{name}_se" in rows):
        pairs = surest_first(pairs_of(rows, column))
        inside = ((pairs.b - pairs.a).abs() <= 1.96 * pairs.error).mean()
        surer, others = (np.sqrt(np.mean(half**2)) for half in np.array_split(np.log(pairs.b / pairs.a).to_numpy(), 2))
        usual = (rows[f"{column}_se"] / rows[column]).astype(float).median()
        lines.append([f"`{column}`", len(pairs), f"{usual:.1%}", f"{inside:.0%}", f"{surer:.1%}", f"{others:.1%}"])
    header = [
        "Column",
        "Pairs",
        "Median standard error",
        "Inside the 95% interval",
        "RMS difference, surer half",
        "Other half",
    ]
    return table(header, lines)


def draw_bland_altman(rows: pd.DataFrame, figure: Path) -> None:
    _, panels = plt.subplots(2, len(HEADLINES) // 2, figsize=(18, 6), layout="constrained")
    for panel, column in zip(panels.flat, HEADLINES, strict=True):
        pairs = pairs_of(rows, column)
        means, differences, one = (pairs.a + pairs.b) / 2, pairs.b - pairs.a, of_one_camera(pairs.index)
        panel.scatter(means[one], differences[one], s=16, color="tab:blue", label="one camera")
        panel.scatter(means[~one], differences[~one], s=16, color="tab:orange", marker="x", label="the others")
        for spreads, style in ((0, "-"), (-1.96, ":"), (1.96, ":")):
            panel.axhline(differences[one].mean() + spreads * differences[one].std(), color="tab:blue", ls=style)
        panel.set(title=column, xlabel="mean of the two", ylabel="second − first")
    panels.flat[0].legend()
    plt.savefig(figure, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--table", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    rows = analyzed(arguments.data / "repeats", mscnet.Model(arguments.model, threads=1))
    for section in (agreement, errors):
        rewrite("repeats.md", section.__name__, section(rows))
    draw_bland_altman(rows, DOCS / "images" / "repeats.png")
    if arguments.table:
        rows.to_csv(arguments.table)


if __name__ == "__main__":
    main()
