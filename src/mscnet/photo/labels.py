"""Masks and artery/vein labels, however they were saved."""

import cv2
import numpy as np

from mscnet.errors import InputError
from mscnet.photo.picture import TRUNCATED
from mscnet.photo.reading import Source, read_picture
from mscnet.photo.samples import split_alpha, to_bytes

_MOST_CLASSES = 8


def read_mask(source: Source) -> np.ndarray:
    """A black and white (or artery/vein coloured) picture as a boolean array. Probabilities are cut at a half."""
    planes, threshold = _read_label(source)
    return np.maximum.reduce(planes) > threshold


def read_artery_vein(source: Source) -> tuple[np.ndarray, np.ndarray]:
    """Boolean arteries and veins from red, blue and green or magenta (both). White is uncertain, so neither."""
    planes, threshold = _read_label(source)
    brightest = np.maximum.reduce(planes)
    if len(planes) == 1:
        return np.zeros(brightest.shape, bool), np.zeros(brightest.shape, bool)
    # Each channel is judged against its own pixel, because JPEG washes out the colour of thin lines.
    darkest = np.minimum.reduce(planes)
    saturation = brightest - darkest
    coloured = (brightest > threshold) & (saturation > brightest // 3)
    red, green, blue = (coloured & (plane - darkest > saturation // 2) for plane in planes)
    return red | green, blue | green


def _read_label(source: Source) -> tuple[list[np.ndarray], int]:
    """One or three uint8 planes of a label on black, and the level above which a pixel is set."""
    picture = read_picture(source)
    if TRUNCATED in picture.flags:
        raise InputError("the JPEG file is truncated")
    colour, alpha = split_alpha(picture.samples)
    is_probability = colour.dtype.kind == "f" and colour.max() < 1.5
    planes: list[np.ndarray] = list(cv2.split(np.ascontiguousarray(to_bytes(colour))))
    if alpha is not None and alpha.min() < alpha.max():
        planes = _without_transparent(planes, alpha > alpha.max() / 2)
    top = 255 if is_probability else max(int(plane.max()) for plane in planes)
    if top < _MOST_CLASSES:
        return planes, 0
    if max(_share_of_midtones(plane, top) for plane in planes) > 0.35:
        raise InputError("not a mask: it is full of middle tones, like a photograph")
    if colour.dtype != bool and _is_on_white(planes, top):
        planes = _onto_black(planes, top)
    return planes, top // 2


def _without_transparent(planes: list[np.ndarray], opaque: np.ndarray) -> list[np.ndarray]:
    """What was painted on a transparent layer is the label, even in black."""
    painted = [plane * opaque for plane in planes]
    return painted if any(plane.any() for plane in painted) else [opaque * np.uint8(255)]


def _share_of_midtones(plane: np.ndarray, top: int) -> float:
    some = plane[::4, ::4]
    return float(((some > 0.15 * top) & (some < 0.85 * top)).mean())


def _is_on_white(planes: list[np.ndarray], top: int) -> bool:
    """Whether most of the picture and its corners are white, but not all. A field mask's corners are black."""
    white = np.minimum.reduce(planes) > top // 2
    return bool(white[[0, 0, -1, -1], [0, -1, 0, -1]].sum() >= 3 and white.size / 2 < white.sum() < white.size)


def _onto_black(planes: list[np.ndarray], top: int) -> list[np.ndarray]:
    """Swap white and black, and keep the hues."""
    brightest, darkest = np.maximum.reduce(planes), np.minimum.reduce(planes)
    return [(plane - darkest) + (top - brightest) for plane in planes]
