"""A file or an array -> an upright 8-bit photograph or mask."""

import gzip
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from mscnet.errors import InputError

Source = str | PathLike[str] | np.ndarray


@dataclass(frozen=True)
class Photo:
    """`pixels` is (rows, columns, 3) uint8 RGB, upright."""

    pixels: np.ndarray
    um_per_px: float | None = None
    laterality: str | None = None
    flags: tuple[str, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self.pixels.shape[0], self.pixels.shape[1]


def read_pixels(source: Source) -> np.ndarray:
    """Any picture as (rows, columns, 3) uint8 RGB, upright."""
    if isinstance(source, np.ndarray):
        return np.asarray(Image.fromarray(source).convert("RGB"))
    path = Path(source)
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            return np.asarray(ImageOps.exif_transpose(Image.open(stream)).convert("RGB"))
    except OSError as error:
        raise InputError(f"cannot be read: {error}") from error


def read_photo(source: Source) -> Photo:
    return Photo(read_pixels(source))


def read_mask(source: Source) -> np.ndarray:
    """A black and white (or artery/vein coloured) picture as a boolean array."""
    brightest = read_pixels(source).max(axis=2)
    return brightest > brightest.max() // 2


def read_artery_vein(source: Source) -> tuple[np.ndarray, np.ndarray]:
    """Boolean arteries and veins from red, blue and green (both). White is uncertain, so neither."""
    red, green, blue = np.moveaxis(read_pixels(source) > 127, 2, 0)
    certain = ~(red & green & blue)
    return (red | green) & certain, (blue | green) & certain
