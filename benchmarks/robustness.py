"""Whether the numbers follow the eye and nothing else. Rewrites the tables of docs/calibers.md.

python benchmarks/robustness.py DATA [spoiled widened drawn_vessels] [--each N]
"""

import argparse
import sys
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from pages import rewrite, table
from repeats import pass_filter

import mscnet

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import drawn
import planted

# None of these was trained on. ARIA's camera was never seen at all.
SETS = ("DRIVE/test/images/*", "CHASE_DB1/Image_1[1-4]*.jpg", "pack/HRF-test*.webp", "repeats/12[2-3]*_a.jpg")
SETS += ("pack/IDRiD-test*.webp", "ARIA/images/*")
COLUMNS = ("crae_px", "crve_px", "avr", "vessel_density", "major_vessel_density", "fractal_dimension", "tortuosity")
SPOILERS = {
    "CLAHE, limit 2": planted.clahe,
    "Darkened to 20%, with noise": planted.darkened,
    "Blurred, σ = 2 of 1024 px": planted.blurred,
    "JPEG quality 60": planted.compressed,
    "400 px": lambda pixels: planted.reduced(pixels, 400),
    "224 px": lambda pixels: planted.reduced(pixels, 224),
}
WIDTHS = (4, 20, 6, 14, 8, 11)  # in the order in which they are drawn


@cache
def model():
    return mscnet.Model(threads=1)


@cache
def originals(data, each):
    paths = [path for pattern in SETS for path in sorted(data.glob(pattern))[:each]]
    return [mscnet.analyze(path, model=model()) for path in paths]


def values(result, scale=1.0):
    row = pd.Series({name: result.measurements[name] for name in COLUMNS}, dtype=float)
    return row * [scale if name.endswith("_px") else 1 for name in COLUMNS]


def spoiled_copy(result, name):
    """Each column's change in per cent, and what the copy's own row says of its trust."""
    pixels = SPOILERS[name](result.photo.pixels)
    copy = mscnet.analyze(pixels, model=model())
    changes = 100 * (values(copy, len(result.photo.pixels) / len(pixels)) / values(result) - 1)
    return {"spoiler": name, "quality": copy.measurements["quality"], "flags": " ".join(copy.flags), **changes}


def spoiled(results):
    copies = pd.DataFrame([spoiled_copy(result, name) for name in SPOILERS for result in results])

    def summary(groups, cell):
        for title, group in groups:
            columns = (group[name].dropna() for name in COLUMNS)
            yield [title, *(cell(column) if len(column) else "empty" for column in columns)]

    sound, headings = pass_filter(copies), [f"`{name}`" for name in COLUMNS]
    medians = summary(copies.groupby("spoiler", sort=False), lambda c: f"{c.abs().median():.1f} ({c.median():+.1f})")
    worst = summary([("Pass", copies[sound]), ("Fail", copies[~sound])], lambda c: f"{c.abs().max():.1f} ({len(c)})")
    return (
        f"{table([f'{len(results)} photographs', *headings], medians)}\n\n"
        "The largest change in any copy, by whether it passes [the advised filter](quality.md). In brackets is the"
        f" number of copies that have a value.\n\n{table(['Filter', *headings], worst)}"
    )


def widened(results):
    rows = []
    for column, kind in (("crae_px", "artery"), ("crve_px", "vein")):
        shares = []
        for result in results:
            copies = (planted.widened(result.photo.pixels, getattr(result, kind), factor) for factor in (0.92, 1.08))
            narrow, wide = (values(mscnet.analyze(pixels, model=model()))[column] for pixels in copies)
            shares.append(np.log(wide / narrow) / np.log(1.08 / 0.92))
        low, median, high = np.nanquantile(shares, [0.25, 0.5, 0.75])
        rows.append([f"`{column}`", np.isfinite(shares).sum(), f"{median:.2f}", f"{low:.2f} to {high:.2f}"])
    return table(["Column", "Photographs", "Share reported, median", "Quartiles"], rows)


def drawn_vessels(results):
    random, errors = np.random.default_rng(0), {}
    for result in (each for each in results if 900 < each.eye.field.diameter < 1100):
        bare = cv2.inpaint(
            result.photo.pixels, cv2.dilate(result.vessels.view(np.uint8), np.ones((7, 7))), 3, cv2.INPAINT_TELEA
        )
        degrees, centre = random.uniform(0, 180), complex(*result.eye.field.centre[::-1])
        places = centre + 80j * np.exp(1j * np.radians(degrees)) * (np.arange(len(WIDTHS)) - 2.5)
        vessels = [
            (drawn.centred(drawn.sine(8, 200, 500), degrees, at), w) for at, w in zip(places, WIDTHS, strict=True)
        ]
        # The mask only says where they are: it is a fifth too wide.
        mask = drawn.tubes(*((curve, 1.2 * width) for curve, width in vessels), side=max(bare.shape))
        for reflex in (0, 0.3):
            sharp = planted.with_cylinders(bare, vessels, reflex=reflex)
            for sigma in (1, 1.5, 2.5):
                pixels = planted.as_bytes(cv2.GaussianBlur(sharp, (0, 0), sigma) + random.normal(0, 1, sharp.shape))
                graph = mscnet.measure(mask[: bare.shape[0], : bare.shape[1]], photo=pixels).graph
                found = (graph.calibers[graph.runs.owner[np.abs(graph.points - at).argmin()]] for at in places)
                errors.setdefault((sigma, reflex), []).append(
                    [100 * (f / w - 1) for f, w in zip(found, WIDTHS, strict=True)]
                )
    order = np.argsort(WIDTHS)
    rows = [
        [sigma, f"{reflex:.0%}", *(f"{e:+.1f}" for e in np.mean(each, axis=0)[order]), f"{np.median(np.abs(each)):.1f}"]
        for (sigma, reflex), each in sorted(errors.items())
    ]
    count = len(next(iter(errors.values())))
    return table(
        [f"Blur, px ({count} backgrounds)", "Reflex", *(f"{w} px" for w in sorted(WIDTHS)), "Median size"], rows
    )


def main():
    sections = {work.__name__: work for work in (spoiled, widened, drawn_vessels)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", help="by default, all")
    parser.add_argument("--each", type=int, default=4, help="photographs of each camera")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    for name in options.sections or sections:
        rewrite("calibers.md", name, sections[name](originals(options.data, options.each)))


if __name__ == "__main__":
    main()
