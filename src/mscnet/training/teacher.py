"""A trained network fills in the labels that a sample lacks. What it makes is model-labelled."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from mscnet.centerline import trace_centerline
from mscnet.frame import Frame
from mscnet.graph.paint import territories
from mscnet.graph.sources import graph_of_maps
from mscnet.maps import Maps
from mscnet.training.batch import Sample
from mscnet.training.method import COMPACT
from mscnet.training.validation import network_input, predict

# A recipe weights these outputs together with another.
_FOLLOWS = {"centerline": "vessel", "vein": "artery"}
GRAPH_SHARE = 0.7  # of an artery/vein label; the rest keeps the network's doubt where the two disagree


def label_weights(recipe_weights: Mapping[str, float], teacher_outputs: tuple[str, ...]) -> dict[str, float]:
    return {name: recipe_weights.get(_FOLLOWS.get(name, name), 0) for name in teacher_outputs}


def fill_missing_labels(teacher: nn.Module, sample: Sample, weights: Mapping[str, float]) -> None:
    """Write the teacher's maps, averaged over a mirror image, into the sample's empty labels."""
    missing = {name: weights.get(name, 0) for name, known in sample.known.items() if not known}
    if not any(missing.values()):
        return
    image = network_input(sample)
    plain, mirrored = predict(teacher, image), predict(teacher, image.flip(-1))
    inside = sample.planes[sample.channels] > 127
    maps = {name: (plain[name] + mirrored[name].flip(-1)) / 2 * inside for name in plain}
    if missing.get("artery"):
        # On the vessels of both, as those that people left out would otherwise drift.
        both = {name: torch.maximum(maps[name], sample.label(name) / 255) for name in ("vessel", "centerline")}
        on_vessel = both["vessel"] * (both["vessel"] > 0.2)
        for name, decided in zip(("artery", "vein"), _decided_along_vessels(maps | both), strict=True):
            maps[name] = maps[name].lerp(decided, GRAPH_SHARE) * on_vessel
    for name, weight in missing.items():
        if weight:
            sample.label(name).copy_((maps[name] * 255).round())
            sample.known[name] = weight


def _decided_along_vessels(planes: Mapping[str, Tensor]) -> list[Tensor]:
    """Artery and vein as the graph decides them. That is right more often than the network, and so can teach it."""
    vessel = planes["vessel"]
    arrays = {name: plane.cpu().numpy() for name, plane in planes.items()}
    maps = Maps(Frame.whole((len(vessel), len(vessel)), len(vessel)), arrays, COMPACT.thresholds)
    graph = graph_of_maps(maps, trace_centerline(maps), artery_vein=True)
    if not len(graph.runs):
        return [planes["artery"], planes["vein"]]
    return [vessel.new_tensor(kind) for kind in territories(graph, len(vessel))]
