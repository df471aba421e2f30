"""A trained network fills in the labels that a sample lacks. What it makes is model-labelled."""

from collections.abc import Mapping

import torch
from torch import nn

from mscnet.training.batch import Sample
from mscnet.training.validation import network_input, predict

# A recipe weights these outputs together with another.
_FOLLOWS = {"centerline": "vessel", "vein": "artery"}


def label_weights(recipe_weights: Mapping[str, float], teacher_outputs: tuple[str, ...]) -> dict[str, float]:
    return {name: recipe_weights.get(_FOLLOWS.get(name, name), 0) for name in teacher_outputs}


def fill_missing_labels(teacher: nn.Module, sample: Sample, weights: Mapping[str, float]) -> None:
    """Write the teacher's maps, averaged over a mirror image, into the sample's empty labels."""
    missing = {name: weights.get(name, 0) for name, known in sample.known.items() if not known}
    if not any(missing.values()):
        return
    image = network_input(sample)
    plain, mirrored = predict(teacher, image), predict(teacher, image.flip(-1))
    maps = {name: (plain[name] + mirrored[name].flip(-1)) / 2 for name in plain}
    if "artery" in maps:
        # Also on the vessels that people left out, or those would drift.
        on_vessel = torch.maximum(maps["vessel"], sample.label("vessel") / 255)
        on_vessel *= on_vessel > 0.2
        maps["artery"], maps["vein"] = maps["artery"] * on_vessel, maps["vein"] * on_vessel
    for name, weight in missing.items():
        if weight:
            sample.label(name).copy_((maps[name] * 255).round())
            sample.known[name] = weight
