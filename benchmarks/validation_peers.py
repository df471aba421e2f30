"""Run one peer on masks that `validation.py` prepared, in the peers' own environment. Prints a JSON line for each.

python validation_peers.py vascx|pvbm row|avr FOLDER...
"""

import contextlib
import json
import sys
import time
import warnings
from functools import cache
from pathlib import Path

import cv2
import numpy as np


@cache
def vascx_features(whole_row):
    from vascx.fundus.feature_sets.full_v3 import fs_full_v3
    from vascx.fundus.features.cre import CRE, CREMode
    from vascx.shared.features import FeatureSet

    return fs_full_v3 if whole_row else FeatureSet("equivalents", [CRE(CREMode.Full)])


def vascx(folder, whole_row):
    from vascx.fundus.retina import Retina

    retina = Retina.from_file(
        av_path=folder / "av.png",
        vessels_path=folder / "vessels.png",
        disc_path=folder / "disc.png",
        fovea_location=tuple(json.loads((folder / "fovea.json").read_text())),
        roi_mask=cv2.imread(str(folder / "field.png"), cv2.IMREAD_GRAYSCALE) > 0,
    )
    values = retina.calc_features(vascx_features(whole_row), naming="canonical")
    crae, crve = values["full_cre_arteries"], values["full_cre_veins"]
    return crae and crve and crae / crve


def pvbm(folder, whole_row):
    from PVBM.CentralRetinalAnalysis import CREVBMs
    from PVBM.FractalAnalysis import MultifractalVBMs
    from PVBM.GeometryAnalysis import GeometricalVBMs
    from skimage.morphology import skeletonize

    blue, green, red = cv2.split(cv2.imread(str(folder / "av.png")) // 255)
    disc = np.argwhere(cv2.imread(str(folder / "disc.png"), cv2.IMREAD_GRAYSCALE))
    (y, x), radius = disc.mean(axis=0).round().astype(int).tolist(), round((len(disc) / np.pi) ** 0.5)
    rows, columns = np.indices(red.shape)
    zones = 255.0 * (np.hypot(rows - y, columns - x)[..., None] <= radius * np.array([2, 1, 3, 3]))
    equivalents = []
    for mask, name in ((red | green, "crae"), (blue | green, "crve")):
        mask, skeleton = mask.astype(float), skeletonize(mask).astype(int)
        if whole_row:
            outside_disc = zones[..., 1] == 0
            GeometricalVBMs().compute_geomVBMs(mask * outside_disc, skeleton * outside_disc, x, y, radius)
            MultifractalVBMs(25, min_proba=0.0001, maxproba=0.9999).compute_multifractals(mask * outside_disc)
        in_zone = CREVBMs().apply_roi(mask, skeleton, zones)
        values, _ = CREVBMs().compute_central_retinal_equivalents(*in_zone, x, y, radius, artery=name == "crae")
        equivalents.append(values[f"{name}k"])
    return equivalents[0] / equivalents[1] if min(equivalents) > 0 else None


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    cv2.setNumThreads(1)
    sys.setrecursionlimit(50_000)  # PVBM recurses along vessels
    peer, whole_row, folders = {"vascx": vascx, "pvbm": pvbm}[sys.argv[1]], sys.argv[2] == "row", sys.argv[3:]
    if whole_row:
        with contextlib.redirect_stdout(sys.stderr):
            peer(Path(folders[0]), whole_row)  # imports and compilation are not timed
    for folder in folders:
        start = time.process_time()
        with contextlib.redirect_stdout(sys.stderr):
            avr = peer(Path(folder), whole_row)
        print(json.dumps({"avr": avr and float(avr), "seconds": time.process_time() - start}), flush=True)
