"""MSC-Net as published (Figure 2), and its ablations.

Every network takes a standardised (batch, 1, rows, columns) image, with rows and columns in multiples of `STRIDE`, and
returns logits of the same shape by output name.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from mscnet.training.blocks import CasFusion, conv_bn_relu

STRIDE = 16
# The stem and the four encoders. The paper gives no widths; these match its parameter counts.
WIDTHS = (16, 32, 64, 128, 128)


def output_layer(width: int) -> nn.Conv2d:
    head = nn.Conv2d(width, 1, 1)
    assert head.bias is not None
    nn.init.constant_(head.bias, -2.0)  # most pixels are background
    return head


class Branch(nn.Module):
    """One branch. Alone, it is the paper's S-Branch (`vessel`) or C-Branch (`centerline`)."""

    def __init__(self, output: str = "vessel", widths: tuple[int, ...] = WIDTHS) -> None:
        super().__init__()
        self.output = output
        levels = list(pairwise(widths))
        self.stem = nn.Conv2d(1, widths[0], 1)
        self.to_skip = nn.ModuleList(nn.Sequential(nn.MaxPool2d(2), conv_bn_relu(*level)) for level in levels)
        self.from_skip = nn.ModuleList(conv_bn_relu(coarse, coarse) for _, coarse in levels)
        self.to_join = nn.ModuleList(conv_bn_relu(coarse, coarse) for _, coarse in levels)
        self.from_join = nn.ModuleList(
            nn.Sequential(conv_bn_relu(2 * coarse, fine), nn.ConvTranspose2d(fine, fine, 4, 2, 1))
            for fine, coarse in levels
        )
        self.head = output_layer(widths[0])

    def encode(self, image: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The deepest features, and the skips from the finest level to the coarsest."""
        features, skips = self.stem(image), []
        for to_skip, from_skip in zip(self.to_skip, self.from_skip, strict=True):
            skips.append(to_skip(features))
            features = from_skip(skips[-1])
        return features, skips

    def decode(self, level: int, features: Tensor, skip: Tensor) -> Tensor:
        return self.from_join[level](torch.cat([self.to_join[level](features), skip], 1))

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        features, skips = self.encode(image)
        for level in reversed(range(len(skips))):
            features = self.decode(level, features, skips[level])
        return {self.output: self.head(features)}


class PlainFusion(nn.Module):
    """What replaces CAS-FB in its ablation: concatenation, convolution, BatchNorm and ReLU."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.out = conv_bn_relu(2 * width, width)

    def forward(self, vessel: Tensor, centerline: Tensor) -> Tensor:
        return self.out(torch.cat([vessel, centerline], 1))


class MscNet(nn.Module):
    """A vessel and a centerline branch. Before each decoder a CAS-FB reads both, and its output is added to both."""

    def __init__(self, widths: tuple[int, ...] = WIDTHS, *, cas_fusion: bool = True) -> None:
        super().__init__()
        self.vessel, self.centerline = Branch("vessel", widths), Branch("centerline", widths)
        self.fusions = nn.ModuleList(
            CasFusion(width, 2 * width, width) if cas_fusion else PlainFusion(width) for width in widths[1:]
        )

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        vessel, vessel_skips = self.vessel.encode(image)
        centerline, centerline_skips = self.centerline.encode(image)
        for level in reversed(range(len(self.fusions))):
            fused = self.fusions[level](vessel, centerline)
            vessel = self.vessel.decode(level, vessel + fused, vessel_skips[level])
            centerline = self.centerline.decode(level, centerline + fused, centerline_skips[level])
        return {"vessel": self.vessel.head(vessel), "centerline": self.centerline.head(centerline)}
