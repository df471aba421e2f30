"""Layers that the networks share. Equation numbers are the MSC-Net paper's."""

import torch
from torch import Tensor, nn


def conv_bn_relu(inputs: int, outputs: int, kernel: int = 3, *, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, dilation * (kernel - 1) // 2, dilation, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class ChannelAttention(nn.Module):
    """Equations 1 to 4: scale each channel by a gate computed from all the channels' means."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(8, width // 16)
        self.gate = nn.Sequential(nn.Conv2d(width, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, width, 1), nn.Sigmoid())

    def forward(self, features: Tensor) -> Tensor:
        return features * self.gate(features.mean((2, 3), keepdim=True))


class CasFusion(nn.Module):
    """The channel and atrous spatial fusion block, CAS-FB: equations 1 to 8.

    Takes the vessel and the centerline branch, each (batch, `width`, rows, columns), and returns one tensor of
    `outputs` channels. Each of the four atrous paths has `hidden` channels and ends in a single map.
    """

    RATES = (1, 3, 5, 7)

    def __init__(self, width: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.vessel_attention, self.centerline_attention = ChannelAttention(width), ChannelAttention(width)
        self.atrous = nn.ModuleList(self._atrous_path(2 * width, hidden, rate) for rate in self.RATES)
        self.out = conv_bn_relu(2 * width, outputs)

    def forward(self, vessel: Tensor, centerline: Tensor) -> Tensor:
        both = torch.cat([self.vessel_attention(vessel), self.centerline_attention(centerline)], 1)
        return self.out(both * sum(path(both) for path in self.atrous))

    def _atrous_path(self, inputs: int, hidden: int, rate: int) -> nn.Sequential:
        weight = nn.Conv2d(hidden, 1, 1)
        assert weight.bias is not None
        # Equation 7 has no sigmoid, so start the sum near 1 rather than at noise around 0.
        nn.init.normal_(weight.weight, std=0.01)
        nn.init.constant_(weight.bias, 1 / len(self.RATES))
        return nn.Sequential(conv_bn_relu(inputs, hidden, dilation=rate), weight)
