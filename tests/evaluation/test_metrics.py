import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from mscnet.evaluation import metrics


def drawn(*rows):
    return np.array([[cell == "#" for cell in row] for row in rows])


def test_scores_from_a_counted_example():
    counts = metrics.Confusion.of(drawn("####......"), drawn("###.##...."))
    assert counts == metrics.Confusion(tp=3, fp=1, fn=2, tn=4)
    assert (counts.sensitivity, counts.specificity, counts.accuracy) == (0.6, 0.8, 0.7)
    assert counts.dice == pytest.approx(2 / 3)


@given(st.integers(0, 10_000))
def test_mcc_is_a_correlation_and_auc_is_mann_whitney(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random(400) < 0.2
    score = rng.integers(0, 8, 400) + 2 * truth
    assert metrics.Confusion.of(score > 5, truth).mcc == pytest.approx(np.corrcoef(score > 5, truth)[0, 1])
    wins = mannwhitneyu(score[truth], score[~truth]).statistic
    assert metrics.auc(score, truth) == pytest.approx(wins / truth.sum() / (~truth).sum())


@pytest.mark.parametrize(("shift", "expected"), [(0, 1), (3, 1), (4, 0)])
def test_centerline_points_match_up_to_the_tolerance(shift, expected):
    line = np.zeros((20, 30), bool)
    line[5] = True
    assert metrics.centerline_f1(np.roll(line, shift, axis=0), line, 3) == expected


def test_half_a_vessel_scores_two_thirds():
    whole, half = drawn("########"), drawn("####....")
    assert metrics.centerline_f1(half, whole, 0.5) == pytest.approx(2 / 3)
    assert metrics.cl_dice(half, whole, half, whole) == pytest.approx(2 / 3)


def test_an_empty_prediction_scores_zero():
    truth, empty = drawn("##.."), drawn("....")
    assert metrics.centerline_f1(empty, truth, 2) == metrics.cl_dice(empty, truth, empty, truth) == 0
    assert metrics.Confusion.of(empty, truth).dice == metrics.Confusion.of(empty, truth).mcc == 0


def test_pieces_and_loops():
    mask = drawn(".#...###", "#.#..#.#", ".#...#.#")
    assert (metrics.count_pieces(mask), metrics.count_loops(mask)) == (2, 1)


def test_artery_vein_accuracy_leaves_out_crossings_and_missed_pixels():
    truth = drawn("##..##"), drawn("..###.")
    assert metrics.artery_vein_accuracy(drawn("###.#."), drawn("...#.."), *truth) == 0.75
    assert math.isnan(metrics.artery_vein_accuracy(drawn("......"), drawn("......"), *truth))
