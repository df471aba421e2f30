from functools import partial

import numpy as np
import pytest
from drawn_eyes import drawn_eye

from mscnet.evaluation.labels import read_case
from mscnet.evaluation.metrics import auc
from mscnet.paper.filters import COSFIRE, Bar, _blurred_logarithms, b_cosfire, symmetry_filter
from mscnet.paper.folds import find_datasets, split_into_folds


@pytest.mark.parametrize("apply", [partial(b_cosfire, bars=COSFIRE["DRIVE"].bars), symmetry_filter])
def test_a_filter_finds_dark_lines_and_not_the_rim(apply):
    pixels, vessels = drawn_eye(0, 400)
    inside = pixels[..., 0] > 0
    response = apply(pixels, inside)
    assert response.max() == pytest.approx(255) and not response[~inside].any()
    assert auc(response[inside], vessels[inside]) > 0.98
    rim = inside & (np.hypot(*np.mgrid[-200:200, -200:200]) > 180) & ~vessels
    assert np.quantile(response[rim], 0.9) < 0.3 * np.median(response[vessels])


def test_blurring_is_a_gaussian_weighted_maximum():
    response = np.random.default_rng(0).random((9, 9)) ** 8
    blurred = _blurred_logarithms(response, Bar(1, 2, 4, 1))[2]  # σ = (4 + 1 · 2) / 6
    weights = np.exp(-(np.mgrid[-3:4, -3:4] ** 2).sum(axis=0) / 2)
    assert np.exp(blurred[2 + 4, 2 + 4]) == pytest.approx((response[1:8, 1:8] * weights).max())
    assert np.exp(blurred[2 + 3, 2 + 5]) == pytest.approx((response[0:7, 2:9] * weights).max())


def test_b_cosfire_matches_its_published_auc_on_drive(data):
    scores = []
    for labelled in map(read_case, split_into_folds(find_datasets(data, ["DRIVE"])[0][0])[0].test):
        inside = labelled.inside()
        response = b_cosfire(labelled.photo.pixels, inside, COSFIRE["DRIVE"].bars)
        scores.append(auc(response[inside], labelled.mask("vessel")[inside]))
    assert np.mean(scores) == pytest.approx(0.9614, abs=0.005)
