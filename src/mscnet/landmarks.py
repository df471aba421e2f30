"""The optic disc, the fovea and which eye it is."""

from dataclasses import dataclass

import cv2
import numpy as np

from mscnet.maps import Maps


@dataclass(frozen=True)
class Disc:
    """`centre` is (row, column); `diameter` is that of a circle of the same area; `outline` is (n, 2)."""

    centre: tuple[float, float]
    diameter: float
    outline: np.ndarray


@dataclass(frozen=True)
class Landmarks:
    """In the photograph's own pixels. Each is None where it cannot be had."""

    disc: Disc | None = None
    fovea: tuple[float, float] | None = None
    laterality: str | None = None


def disc_from_mask(mask: np.ndarray) -> Disc | None:
    """The largest blob of a boolean mask, or None if it is empty."""
    contours, _ = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return None
    outline = max(contours, key=cv2.contourArea)
    left, top, width, height = cv2.boundingRect(outline)
    filled = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline], 1, offset=(-left, -top))
    rows, columns = np.nonzero(filled)
    centre = (float(rows.mean() + top), float(columns.mean() + left))
    return Disc(centre, float(2 * np.sqrt(len(rows) / np.pi)), outline[:, 0, ::-1].astype(float))


def find_landmarks(maps: Maps) -> Landmarks:
    """Read the landmarks off a network's maps, which must have a square frame."""
    if "disc" not in maps or "fovea" not in maps:
        return Landmarks()
    disc = disc_from_mask(maps.mask("disc"))
    heat = maps.in_frame("fovea")
    row, column = maps.frame.points_to_photo(np.array(np.unravel_index(heat.argmax(), heat.shape)))
    laterality = None if disc is None else "right" if disc.centre[1] > column else "left"
    return Landmarks(disc, (float(row), float(column)), laterality)
