import pytest
import torch
from torch import nn

from mscnet.paper.convolutions import cheap_convolutions


def results(layer, features):
    result = layer(features)
    gradient = torch.randn(result.shape, generator=torch.Generator().manual_seed(1))
    return result, *torch.autograd.grad(result, (features, layer.weight), gradient)


def steps_behind(tensor):
    waiting = [tensor.grad_fn]
    for step in waiting:
        waiting += [each for each, _ in step.next_functions if each]
    return " ".join(step.name() for step in waiting)


@pytest.mark.parametrize("layout", [torch.channels_last, torch.contiguous_format], ids=["last", "first"])
@pytest.mark.parametrize(
    ("shape", "outputs", "dilation", "way"),
    [
        ((2, 32, 16, 24), 64, 1, "ByTiles"),
        ((1, 64, 30, 27), 32, 1, "ByTiles"),
        ((2, 64, 32, 22), 48, 3, "ByTiles"),
        ((1, 64, 28, 55), 64, 7, "ByTiles"),
        ((2, 256, 4, 6), 256, 1, "ByTaps"),
        ((2, 128, 8, 5), 160, 5, "ByTaps"),
        ((3, 160, 4, 4), 128, 7, "ByTaps"),
        ((1, 8, 32, 32), 8, 1, "Convolution"),
    ],
)
def test_each_way_gives_the_convolution_and_its_gradients(shape, outputs, dilation, way, layout):
    torch.manual_seed(0)
    layer = nn.Conv2d(shape[1], outputs, 3, padding=dilation, dilation=dilation, bias=False).to(memory_format=layout)
    features = torch.randn(shape).to(memory_format=layout).requires_grad_()
    with cheap_convolutions(layer):
        found = results(layer, features)
    expected = results(layer, features)
    assert way in steps_behind(found[0])
    assert expected[0].grad_fn.name().startswith("Convolution")
    for each, truth in zip(found, expected, strict=True):
        torch.testing.assert_close(each, truth, rtol=0, atol=5e-5 * truth.abs().max().item())


@pytest.mark.parametrize("other", [{"bias": True}, {"stride": 2}, {"groups": 2}, {"padding": 0}, {"kernel_size": 5}])
def test_other_convolutions_are_left_alone(other):
    layer = nn.Conv2d(64, 64, **{"kernel_size": 3, "padding": 1, "bias": False} | other)
    features = torch.randn(1, 64, 32, 32)
    with cheap_convolutions(layer):
        found = layer(features)
    assert torch.equal(found, layer(features))


def test_mixed_precision_keeps_pytorchs_convolution():
    layer = nn.Conv2d(64, 64, 3, padding=1, bias=False)
    features = torch.randn(1, 64, 32, 32)
    with torch.autocast("cpu", torch.bfloat16):
        with cheap_convolutions(layer):
            found = layer(features)
        assert found.dtype == torch.bfloat16
        assert torch.equal(found, layer(features))
