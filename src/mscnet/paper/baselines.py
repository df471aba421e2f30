"""The networks that the paper compares with. They take and return what those in `network` do.

The paper gives no widths for U-Net or R2U-Net. The defaults make a step of each cost about as much as MSC-Net's.
"""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from mscnet.paper.network import output_layer
from mscnet.training.blocks import conv_bn_relu

Block = Callable[[int, int], nn.Module]


def double_conv(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(conv_bn_relu(inputs, outputs), conv_bn_relu(outputs, outputs))


class UNet(nn.Module):
    """Ronneberger et al., MICCAI 2015, with padding and BatchNorm. Five levels, the finest of `width` channels."""

    def __init__(
        self, output: str = "vessel", width: int = 32, *, encoder: Block = double_conv, decoder: Block = double_conv
    ) -> None:
        super().__init__()
        self.output = output
        widths = [width * 2**level for level in range(5)]
        self.encoders = nn.ModuleList(encoder(*level) for level in pairwise([1, *widths]))
        self.bottleneck: nn.Module = nn.Identity()
        self.enlargers = nn.ModuleList(nn.ConvTranspose2d(coarse, fine, 2, 2) for fine, coarse in pairwise(widths))
        self.decoders = nn.ModuleList(decoder(2 * fine, fine) for fine in widths[:-1])
        self.head = output_layer(width)

    def forward(self, image: Tensor) -> dict[str, Tensor]:
        levels: list[Tensor] = []
        for encoder in self.encoders:
            levels.append(encoder(F.max_pool2d(levels[-1], 2) if levels else image))
        features = self.bottleneck(levels.pop())
        for level in reversed(range(len(levels))):
            features = self.decoders[level](torch.cat([levels[level], self.enlargers[level](features)], 1))
        return {self.output: self.head(features)}


class Recurrent(nn.Module):
    """h = f(x), then twice h = f(x + h), with one convolution."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding=1, bias=False)
        # The steps' statistics differ, so with a shared BatchNorm evaluation would not match training.
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for _ in range(3))

    def forward(self, features: Tensor) -> Tensor:
        state = None
        for norm in self.norms:
            state = norm(self.conv(features if state is None else features + state)).relu_()
        assert state is not None
        return state


class RecurrentResidual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.project = nn.Conv2d(inputs, outputs, 1)
        self.body = nn.Sequential(Recurrent(outputs), Recurrent(outputs))

    def forward(self, features: Tensor) -> Tensor:
        features = self.project(features)
        return features + self.body(features)


class R2UNet(UNet):
    """Alom et al., 2018: a U-Net of recurrent residual blocks."""

    def __init__(self, width: int = 16) -> None:
        super().__init__("vessel", width, encoder=RecurrentResidual, decoder=RecurrentResidual)


class ResidualEncoder(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.body, self.shortcut = double_conv(inputs, outputs), nn.Conv2d(inputs, outputs, 1)

    def forward(self, features: Tensor) -> Tensor:
        return (self.body(features) + self.shortcut(features)).relu_()


class SelfAttention(nn.Module):
    """CS²-Net's bottleneck: x + spatial attention + channel attention, each of which is γ · attended + x."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key = (
            nn.Sequential(nn.Conv2d(width, width // 8, kernel, padding=padding), nn.BatchNorm2d(width // 8), nn.ReLU())
            for kernel, padding in (((1, 3), (0, 1)), ((3, 1), (1, 0)))
        )
        self.value = nn.Conv2d(width, width, 1)
        self.spatial_gain, self.channel_gain = nn.Parameter(torch.zeros(1)), nn.Parameter(torch.zeros(1))

    def forward(self, features: Tensor) -> Tensor:
        query, key, value = (layer(features).flatten(2) for layer in (self.query, self.key, self.value))
        spatial = value @ (query.mT @ key).softmax(-1).mT
        # The Gram matrix sums over every position, which overflows half precision.
        with torch.autocast(features.device.type, enabled=False):
            flat = features.flatten(2).float()
            gram = flat @ flat.mT
            channel = (gram.amax(-1, keepdim=True) - gram).softmax(-1) @ flat
        return 3 * features + (self.spatial_gain * spatial + self.channel_gain * channel).reshape(features.shape)


class CS2Net(UNet):
    """Mou et al., Medical Image Analysis 2021: residual encoders, and self-attention at the bottleneck."""

    def __init__(self, width: int = 32) -> None:
        super().__init__("vessel", width, encoder=ResidualEncoder)
        self.bottleneck = SelfAttention(16 * width)
