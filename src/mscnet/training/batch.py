"""What a step of training consumes."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor


@dataclass(frozen=True)
class Sample:
    """One photograph in its network's frame.

    `planes` is (channels + 1 + outputs, side, side) uint8: the picture, where it is valid, then a label for each key
    of `known`. `known` is that label's weight in the loss: 1 for people's, the recipe's for a teacher's, else 0.
    `reference` is the basis of standardisation, as in `View.reference`.
    """

    dataset: str
    key: str
    planes: Tensor
    reference: Tensor
    known: dict[str, float]

    @property
    def channels(self) -> int:
        return len(self.reference)

    def to(self, device: torch.device) -> "Sample":
        return replace(self, planes=self.planes.to(device), reference=self.reference.to(device))

    def label(self, name: str) -> Tensor:
        return self.planes[self.channels + 1 + list(self.known).index(name)]


@dataclass(frozen=True)
class Batch:
    """`image` is standardised. `inside` and each label are (batch, 1, rows, columns), from 0 to 1.

    Each of `known` is (batch, 1, 1, 1).
    """

    image: Tensor
    inside: Tensor
    labels: dict[str, Tensor]
    known: dict[str, Tensor]

    def weight(self, name: str) -> Tensor:
        """How much each pixel of one output counts."""
        return self.known[name] * self.inside
