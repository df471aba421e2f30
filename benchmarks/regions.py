"""Rewrite the repeatability and cost in docs/regions.md: python benchmarks/regions.py DATA [--figure PATH]"""

import argparse
import time
from pathlib import Path

import numpy as np
from agreement import MISNAMED
from pages import rewrite, table
from repeats import GOOD

import mscnet
from mscnet.imaging.points import to_complex
from mscnet.measures.long_rows import region_rows, vessel_rows
from mscnet.measures.row import pattern_cells
from mscnet.measures.sectors import sectors_of
from mscnet.sample import SAMPLE
from mscnet.study.statistics import agreement

WIDE = (
    *("zone_c_crae_px", "zone_c_crve_px", "zone_c_avr", "artery_temporal_angle_deg", "vein_temporal_angle_deg"),
    *("sparsity_px", "disc_height_px", "disc_width_px", "cup_height_px", "cup_width_px"),
)
LONG = (
    *(("superior", "vessel_density"), ("nasal", "vessel_density"), ("etdrs", "vessel_density")),
    *(("etdrs_inner_temporal", "vessel_density"), ("zone_b", "caliber_sd_px"), ("field", "length_diameter_ratio")),
    *(("field", "asymmetry_ratio"), ("field", "angular_asymmetry_deg"), ("field", "branch_order")),
    *(("field", "information_dimension"), ("field", "correlation_dimension")),
)


def measured(path):
    """The values by label, the CPU seconds of the wide table's part and of the long tables, and the quality."""
    result = mscnet.analyze(path)
    start = time.process_time()
    dict(pattern_cells(result.eye))
    middle = time.process_time()
    regions = {row["region"]: row for row in region_rows(result.eye) if row["kind"] == "all"}
    vessel_rows(result.eye)
    seconds = middle - start, time.process_time() - middle
    values = {f"`{name}`": result.measurements[name] for name in WIDE}
    return (
        values | {f"`{name}` in `{region}`": regions.get(region, {}).get(name) for region, name in LONG},
        seconds,
        result.measurements["quality"],
    )


def draw(path):
    import matplotlib.pyplot as plt

    result = mscnet.analyze(SAMPLE)
    graph, disc, fovea = result.graph, result.landmarks.disc, result.landmarks.fovea
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 5), layout="constrained")
    orders = {row["vessel"]: row["order"] for row in vessel_rows(result.eye)}
    colours = {None: "#bbb", 1: "#1b2330", 2: "#1f66d1", 3: "#2aa876"}
    for segment in graph.segments:
        x, y, width = segment.points[:, 1], segment.points[:, 0], segment.caliber / 5
        left.plot(x, y, color={"artery": "#e99", "vein": "#9ae"}.get(segment.kind, "#bbb"), lw=width)
        right.plot(x, y, color=colours.get(orders[segment.vessel], "#e69f00"), lw=width)
    rows, columns = np.mgrid[: result.vessels.shape[0], : result.vessels.shape[1]]
    places = to_complex(np.dstack([rows, columns]))
    for name, sector in sectors_of(disc, fovea, None).items():
        left.contour(sector.contains(places) & result.eye.field.mask(), [0.5], colors="#444", linewidths=0.6)
        if name.startswith("etdrs_outer"):
            at = sector.centre + sector.direction * (sector.inner + sector.outer) / 2
            left.text(at.real, at.imag, name.split("_")[-1], ha="center", va="center", fontsize=8)
    for axes, title in (
        (left, "The halves and the ETDRS grid"),
        (right, "Order: 1 black, 2 blue, 3 green, more orange"),
    ):
        axes.plot(disc.outline[:, 1], disc.outline[:, 0], color="#b8860b")
        axes.set(aspect=1, xlim=(0, columns.max()), ylim=(rows.max(), 0), title=title)
        axes.axis("off")
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--figure", type=Path)
    options = parser.parse_args()
    paths = [path for path in sorted((options.data / "repeats").glob("*_[ab].jpg")) if path.stem[:-2] not in MISNAMED]
    values, seconds, qualities = zip(*map(measured, paths), strict=True)
    is_good = np.reshape(qualities, (-1, 2)).min(axis=1) >= GOOD
    rows = []
    for label in values[0]:
        pairs = np.array([each[label] for each in values], float).reshape(-1, 2)
        every, good = (agreement(*each[np.isfinite(each).all(axis=1)].T) for each in (pairs, pairs[is_good]))
        if every and good:
            iccs = (f"{found.icc.value:.2f} ({found.n})" for found in (every, good))
            interval = f"{good.icc.low:.2f} to {good.icc.high:.2f}"
            rows.append([label, f"{np.nanmedian(pairs):.3g}", *iccs, interval, f"{good.within_sd:.2g}"])
    header = [
        "Measurement",
        "Median",
        "ICC, all (pairs)",
        "ICC, good (pairs)",
        "Its 95% interval",
        "Its SD within an eye",
    ]
    text = table(header, rows)
    wide, long = 1000 * np.median(seconds, axis=0)
    text += f"\n\nThe median photograph takes {wide:.0f} ms of CPU time for its part of `measurements.csv`"
    text += f" and {long:.0f} ms for both long tables (n = {len(values)})."
    rewrite("regions.md", "repeatability", text)
    if options.figure:
        draw(options.figure)


if __name__ == "__main__":
    main()
