"""The paper's networks as the trainer takes them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from mscnet.paper.baselines import CS2Net, R2UNet, UNet
from mscnet.paper.losses import BatchLoss
from mscnet.paper.network import STRIDE, Branch, MscNet
from mscnet.paper.published import OURS
from mscnet.training.augment import make_batch
from mscnet.training.batch import Batch, Sample
from mscnet.training.method import Method


def crop_and_contrast(samples: Sequence[Sample], crop: int, rng: np.random.Generator, *, turned: bool = False) -> Batch:
    """The paper's augmentation: a random crop, with its contrast scaled by 0.8 to 1.25.

    `turned` adds quarter turns and mirroring.
    """
    side = samples[0].planes.shape[-1]
    crop = min(crop, side)
    corners = rng.integers(side - crop + 1, size=(len(samples), 2))
    windows = [
        sample.planes[:, top : top + crop, left : left + crop]
        for sample, (top, left) in zip(samples, corners, strict=True)
    ]
    if turned:
        windows = [(each.mT if rng.random() < 0.5 else each).rot90(int(rng.integers(4)), (1, 2)) for each in windows]
    crops = torch.stack(windows) / 255
    gains = torch.from_numpy(1.25 ** rng.uniform(-1, 1, (len(samples), 1, 1, 1))).float()
    gains = gains.to(crops.device, non_blocking=True)
    picture = crops[:, :1]
    mean = picture.mean((2, 3), keepdim=True)
    picture = (mean + gains * (picture - mean)).clamp(0, 1)
    return make_batch(samples, crops, picture, torch.stack([sample.reference for sample in samples]))


def _method(
    name: str, network: Callable[[], nn.Module], *outputs: str, loss: Callable[[], nn.Module] = BatchLoss
) -> Method:
    return Method(
        name, network, loss, outputs, dict.fromkeys(outputs, 0.5), "paper", crop_and_contrast, 0, STRIDE, True
    )


# In the order in which `reproduce` trains them: the paper's claims rest on the first five.
_PUBLISHED = (
    _method("msc-net", MscNet, "vessel", "centerline"),
    _method("s-branch", partial(Branch, "vessel"), "vessel"),
    _method("c-branch", partial(Branch, "centerline"), "centerline"),
    _method("msc-net-without-cas-fb", partial(MscNet, cas_fusion=False), "vessel", "centerline"),
    _method("msc-net-without-cldice", MscNet, "vessel", "centerline", loss=partial(BatchLoss, cl_dice_weight=0)),
    _method("u-net", UNet, "vessel"),
    _method("r2u-net", R2UNet, "vessel"),
    _method("cs2-net", CS2Net, "vessel"),
    _method("u-net-centerline", partial(UNet, "centerline"), "centerline"),
)
# Changes to the paper's training, which benchmarks/paper_changes.py weighs on a validation split.
CROSS_ENTROPY: dict[str, Any] = {"loss": partial(BatchLoss, cross_entropy_weight=0.2)}
TURNS: dict[str, Any] = {"augment": partial(crop_and_contrast, turned=True)}
METHODS = (
    *_PUBLISHED,
    *(
        replace(method, name=method.name + OURS, **CROSS_ENTROPY)
        for method in _PUBLISHED
        if method.name in ("msc-net", "u-net", "r2u-net", "cs2-net")
    ),
)
