"""One method's responses -> the scores of Tables 3 to 6, through the scorer that every model uses."""

from collections.abc import Mapping, Sequence

import numpy as np

from mscnet.evaluation import metrics, scoring
from mscnet.evaluation.labels import Labelled
from mscnet.evaluation.predictions import Prediction
from mscnet.evaluation.scoring import Scores

Responses = Mapping[str, np.ndarray]
"""By output name, at the photograph's resolution."""


def masks_by_task(responses: Responses, thresholds: Mapping[str, float]) -> dict[str, np.ndarray]:
    """The thresholded outputs. With both comes `skeleton`, the thinned vessels, which the centerline should beat."""
    masks = {name: response > thresholds[name] for name, response in responses.items()}
    return masks | {"skeleton": metrics.reference_skeleton(masks["vessel"])} if len(masks) == 2 else masks


def score_task(task: str, found: np.ndarray, response: np.ndarray | None, labelled: Labelled) -> Scores:
    if task == "vessel":
        return scoring.score(Prediction(found, response), labelled) | {"pieces": metrics.count_pieces(found)}
    truth, thinned = metrics.reference_skeleton(labelled.mask("vessel")), metrics.reference_skeleton(found)
    inside = labelled.inside()
    in_field = scoring.pixel_scores(found[inside], truth[inside], None if response is None else response[inside])
    # Pixel scores take the output as it is, as the paper does. Thinned, it shows whether the line is in its place.
    line = scoring.centerline_scores(thinned, truth, labelled.field.diameter)
    return {
        **scoring.pixel_scores(found, truth, response),
        **{f"{name}_field": value for name, value in in_field.items()},
        "dice": metrics.Confusion.of(found, truth).dice,
        "centerline_f1": line["centerline_f1"],
        "pieces": line["centerline_pieces"],
        "pieces_error": abs(line["centerline_pieces"] - metrics.count_pieces(truth)),
        "thickness_px": int(found.sum()) / max(int(thinned.sum()), 1),
    }


def centerline_threshold(examples: Sequence[tuple[np.ndarray, Labelled]]) -> float:
    """The probability that gives the best centerline F1 once thinned."""
    thresholds = [0.01, 0.02, 0.03, *(step / 20 for step in range(1, 20))]
    totals = np.zeros(len(thresholds))
    for response, labelled in examples:
        truth = metrics.reference_skeleton(labelled.mask("vessel"))
        tolerance = metrics.CENTERLINE_TOLERANCE * labelled.field.diameter
        lines = (metrics.reference_skeleton(response > threshold) for threshold in thresholds)
        totals += [metrics.centerline_f1(line, truth, tolerance) for line in lines]
    return thresholds[totals.argmax()]


def filter_threshold(examples: Sequence[tuple[np.ndarray, Labelled]]) -> float:
    """The level, of 255, that gives the best Dice."""
    pairs = [(response, labelled.mask("vessel")) for response, labelled in examples]
    return max(
        range(4, 255, 4), key=lambda level: sum(metrics.Confusion.of(r > level, truth).dice for r, truth in pairs)
    )
