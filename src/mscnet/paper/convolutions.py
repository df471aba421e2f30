"""3×3 convolutions with fewer multiplications, for training on a CPU. The results differ by rounding alone.

PyTorch's own multiply every tap, even on padding, and with AVX2 their weight gradient reaches a third of the speed of
a matrix product. Inside these functions, features are (batch, rows, columns, channels).
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# Winograd's F(4×4, 3×3), from Lavin and Gray, CVPR 2016: 36 multiplications for a tile, in place of 144.
_INPUT, _KERNEL, _OUTPUT = (
    torch.kron(*[torch.tensor(rows) / divisor] * 2)
    for rows, divisor in (
        (
            [
                [4, 0, -5, 0, 1, 0],
                [0, -4, -4, 1, 1, 0],
                [0, 4, -4, -1, 1, 0],
                [0, -2, -1, 2, 1, 0],
                [0, 2, -1, -2, 1, 0],
                [0, 4, 0, -5, 0, 1],
            ],
            1,
        ),
        ([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]], 24),
        ([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], 1),
    )
)


class ByTiles(torch.autograd.Function):
    """For large maps. Rows and columns must be multiples of 4 × `dilation`."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, dilation: int) -> Tensor:
        tiles = _transformed(_INPUT, _tiles(F.pad(features, (0, 0, *[dilation] * 4)), 6, dilation))
        kernels = (_KERNEL @ weight.permute(2, 3, 0, 1).reshape(9, -1)).view(36, *weight.shape[:2])
        ctx.save_for_backward(tiles, kernels)
        ctx.dilation, result = dilation, features.new_empty(*features.shape[:3], len(weight))
        places = _tiles(result, 4, dilation)
        places.copy_((_OUTPUT @ (tiles @ kernels.mT).flatten(1)).view_as(places))
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (tiles, kernels), border, (batch, rows, columns, _) = ctx.saved_tensors, ctx.dilation, gradient.shape
        products = _transformed(_OUTPUT.T, _tiles(gradient, 4, border))
        of_weight = (_KERNEL.T @ (products.mT @ tiles).flatten(1)).view(3, 3, *kernels.shape[1:])
        padded = gradient.new_zeros(batch, rows + 2 * border, columns + 2 * border, tiles.shape[-1])
        places = _tiles(padded, 6, border)
        parts = (_INPUT.T @ (products @ kernels).flatten(1)).view_as(places)
        # Tiles overlap by two pixels, so no one addition may cover a whole tile.
        for corner in product([slice(4), slice(4, 6)], repeat=2):
            places[corner].add_(parts[corner])
        return padded[:, border:-border, border:-border], of_weight.permute(2, 3, 0, 1), None


class ByTaps(torch.autograd.Function):
    """For many channels: a matrix product for each tap, over the pixels that it meets, so none is spent on padding."""

    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, dilation: int) -> Tensor:
        ctx.shape, ctx.taps = features.shape, list(_taps(features, dilation))
        sources = [features[source].flatten(0, 2) for _, source, _ in ctx.taps]
        ctx.save_for_backward(weight, *sources)
        result = features.new_zeros(*features.shape[:3], len(weight))
        for (tap, _, target), pixels in zip(ctx.taps, sources, strict=True):
            result[target].add_((pixels @ weight[tap].T).view_as(result[target]))
        return result

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        weight, *sources = ctx.saved_tensors
        of_features, of_weight = gradient.new_zeros(ctx.shape), torch.zeros_like(weight)
        for (tap, source, target), pixels in zip(ctx.taps, sources, strict=True):
            part = gradient[target].flatten(0, 2)
            of_features[source].add_((part @ weight[tap]).view_as(of_features[source]))
            torch.mm(part.T, pixels, out=of_weight[tap])
        return of_features, of_weight, None


def pays_on(device: torch.device) -> bool:
    """Only where the gain was measured. More threads or wider vectors may favour PyTorch's own."""
    return device.type == "cpu" and torch.get_num_threads() == 1 and torch.backends.cpu.get_cpu_capability() == "AVX2"


@contextmanager
def cheap_convolutions(network: nn.Module) -> Iterator[None]:
    """Meanwhile, each of the network's plain 3×3 convolutions takes the quickest way for its input."""
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d) and _is_plain(layer)]
    for layer in layers:
        vars(layer)["forward"] = partial(_convolve, layer)
    try:
        yield
    finally:
        for layer in layers:
            del layer.forward


def _is_plain(layer: nn.Conv2d) -> bool:
    same = (layer.dilation[0],) * 2
    found = layer.kernel_size, layer.stride, layer.groups, layer.dilation, layer.padding, layer.padding_mode
    return layer.bias is None and found == ((3, 3), (1, 1), 1, same, same, "zeros")


def _convolve(layer: nn.Conv2d, features: Tensor) -> Tensor:
    """The limits are where each way began to win on a Zen 3."""
    if torch.is_autocast_enabled("cpu"):  # the transforms would round away most of bfloat16's few digits
        return nn.Conv2d.forward(layer, features)
    (batch, _, rows, columns), dilation = features.shape, layer.dilation[0]
    pairs, last = layer.in_channels * layer.out_channels, features.permute(0, 2, 3, 1)
    below, beside = -rows % (4 * dilation), -columns % (4 * dilation)
    if pairs >= 32 * 64 and batch * rows * columns >= 700 and below <= rows / 6 and beside <= columns / 6:
        padded = F.pad(last, (0, 0, 0, beside, 0, below)) if below or beside else last
        result = ByTiles.apply(padded, layer.weight, dilation)[:, :rows, :columns].contiguous()
    elif pairs >= 256 * 256 or (pairs >= 128 * 128 and dilation > 1):
        result = ByTaps.apply(last, layer.weight, dilation)
    else:
        return nn.Conv2d.forward(layer, features)
    return result.permute(0, 3, 1, 2)


def _tiles(features: Tensor, side: int, dilation: int) -> Tensor:
    """A view whose first two axes run over one tile. A dilated convolution is plain ones on interleaved grids."""
    for axis in (1, 2):
        features = features.unfold(axis, side * dilation, 4 * dilation).unflatten(-1, (side, dilation))
    return features.permute(4, 6, 0, 1, 5, 2, 7, 3)


def _transformed(matrix: Tensor, tiles: Tensor) -> Tensor:
    """(36, tiles, channels)."""
    return (matrix @ tiles.reshape(matrix.shape[1], -1)).view(36, -1, tiles.shape[-1])


def _taps(features: Tensor, dilation: int) -> Iterator[tuple[Any, Any, Any]]:
    """Indices: of a tap in the weight, of the pixels that it reads, and of those that it writes."""

    def window(shifts: list[int]) -> tuple[slice, ...]:
        return slice(None), *(slice(shift, None) if shift >= 0 else slice(shift) for shift in shifts)

    for tap in product(range(3), repeat=2):
        shifts = [(at - 1) * dilation for at in tap]
        if features[window(shifts)].numel():
            yield (..., *tap), window(shifts), window([-shift for shift in shifts])
