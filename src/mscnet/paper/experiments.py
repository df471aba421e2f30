"""One cell of the grid: a method on one fold, trained if it needs that, scored and stored."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from mscnet.evaluation.labels import Labelled, read_case
from mscnet.evaluation.scoring import Scores
from mscnet.export.png import mask_png
from mscnet.models.model import ModelInfo
from mscnet.models.preprocessing import Preprocessing
from mscnet.output.atomic import write_atomically
from mscnet.paper import filters
from mscnet.paper.convolutions import cheap_convolutions, pays_on
from mscnet.paper.folds import Fold
from mscnet.paper.scores import Responses, centerline_threshold, filter_threshold, masks_by_task, score_task
from mscnet.paper.store import Store, write_result
from mscnet.paper.timing import device_name
from mscnet.training.export import export
from mscnet.training.loop import Report, Trainer
from mscnet.training.method import Method
from mscnet.training.samples import load_samples
from mscnet.training.validation import network_input, predict
from mscnet.training.weights import WEIGHTS_NAME, Weights

THRESHOLD_PHOTOGRAPHS = 4
Respond = Callable[[Labelled], Responses]


class OutOfTimeError(Exception):
    """The call's minutes are spent. Whatever was done is saved."""


def run_filter(store: Store, fold: Fold, name: str) -> None:
    cosfire = filters.COSFIRE[fold.dataset.name]
    respond = partial(filter_responses, name, fold.dataset.name)
    threshold = cosfire.threshold if name == "b-cosfire" else filter_threshold(_examples(fold, respond, "vessel"))
    _test(store, fold, name, respond, {"vessel": threshold}, {})


def run_network(store: Store, fold: Fold, method: Method, side: int, device: torch.device, report: Report) -> None:
    """`report` may raise `OutOfTimeError`; the next call then goes on from that step."""
    dataset, recipe = fold.dataset, store.budget.recipe
    folder = store.model(dataset.name, method.name, fold.number)
    checkpoint = folder / "checkpoint.safetensors"
    samples = [sample.to(device) for sample in load_samples(dataset, fold.training, method, side)]
    torch.manual_seed(recipe.seed)
    trainer = Trainer(method.network().to(device, non_blocking=True), method, recipe)
    try:
        with cheap_convolutions(trainer.network) if pays_on(device) else nullcontext():
            state = trainer.fit(samples, [], checkpoint, report)
    except OutOfTimeError:
        trainer.save(checkpoint)
        raise

    preprocessing = Preprocessing(method.style, side)
    respond = partial(network_responses, trainer.averaged, preprocessing, device)
    thresholds = dict(method.thresholds)
    if "centerline" in thresholds:
        thresholds["centerline"] = centerline_threshold(_examples(fold, respond, "centerline"))
    info = ModelInfo(preprocessing, method.outputs, thresholds, (dataset.name,))
    Weights(method.name, info, trainer.averaged.state_dict()).save(folder / WEIGHTS_NAME)
    if method.name == "msc-net":
        export(trainer.averaged, info, network_input(samples[0]), folder / "model.onnx")
    training = {
        "budget": store.budget.settings,
        "side": side,
        "device": device_name(device),
        "losses": [round(row["loss"], 5) for row in state.history if "loss" in row],
    }
    _test(store, fold, method.name, respond, thresholds, training)
    checkpoint.unlink()  # four times the size of the weights, and of no more use


def filter_responses(name: str, dataset: str, labelled: Labelled) -> Responses:
    """With the parameters that were published for `dataset`."""
    bars = filters.COSFIRE[dataset].bars
    apply = partial(filters.b_cosfire, bars=bars) if name == "b-cosfire" else filters.symmetry_filter
    return {"vessel": apply(labelled.photo.pixels, labelled.inside())}


def network_responses(
    network: nn.Module, preprocessing: Preprocessing, device: torch.device, labelled: Labelled
) -> Responses:
    view = preprocessing.view(labelled.photo.pixels, labelled.field)
    image = torch.from_numpy(view.network_input())[None].to(device)
    return {name: view.frame.to_photo(plane.cpu().numpy()) for name, plane in predict(network, image).items()}


def _examples(fold: Fold, respond: Respond, output: str) -> list[tuple[np.ndarray, Labelled]]:
    """What thresholds are chosen on: a few of the fold's training photographs."""
    cases = fold.training[:: max(1, len(fold.training) // THRESHOLD_PHOTOGRAPHS)][:THRESHOLD_PHOTOGRAPHS]
    return [(respond(labelled)[output], labelled) for labelled in map(read_case, cases)]


def _test(
    store: Store, fold: Fold, method: str, respond: Respond, thresholds: Mapping[str, float], notes: dict[str, Any]
) -> None:
    scores: dict[str, dict[str, Scores]] = {}
    for case in fold.test:
        labelled = read_case(case)
        responses = respond(labelled)
        for task, found in masks_by_task(responses, thresholds).items():
            exact = score_task(task, found, responses.get(task), labelled)
            scores.setdefault(task, {})[case.key] = {name: round(value, 5) for name, value in exact.items()}
            if fold.number == 1 and case == fold.test[0]:
                write_atomically(store.picture(fold.dataset.name, method, task), mask_png(found))
    result = notes | {"thresholds": thresholds, "scores": scores}
    write_result(store.result(fold.dataset.name, method, fold.number), result)
