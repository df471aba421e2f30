"""The field of view: the lit circle of a fundus photograph."""

from dataclasses import dataclass

import cv2
import numpy as np

from mscnet.errors import InputError
from mscnet.frame import Frame

_SUBPIXEL_BITS = 4


@dataclass(frozen=True)
class Field:
    """The fitted circle, and the convex `outline` of its visible part as (n, 2) rows and columns."""

    shape: tuple[int, int]
    centre: tuple[float, float]
    diameter: float
    outline: np.ndarray
    flags: tuple[str, ...] = ()

    def frame(self, side: int) -> Frame:
        """The square around the circle."""
        top, left = (round(at + 0.5 - self.diameter / 2) for at in self.centre)
        return Frame(self.shape, top, left, round(self.diameter), round(self.diameter), side)

    def mask(self, frame: Frame | None = None) -> np.ndarray:
        """The visible field as a boolean array, in `frame` or else in the photograph."""
        outline = frame.points_to_frame(self.outline) if frame else self.outline
        mask = np.zeros((frame.side, frame.side) if frame else self.shape, np.uint8)
        corners = np.rint(outline[:, ::-1] * 2**_SUBPIXEL_BITS).astype(np.int32)
        return cv2.fillConvexPoly(mask, corners, 1, shift=_SUBPIXEL_BITS).view(bool)


def find_field(pixels: np.ndarray) -> Field:
    """Find the field in a (rows, columns, 3) uint8 photograph."""
    step = max(1, max(pixels.shape[:2]) // 500)
    red = cv2.medianBlur(np.ascontiguousarray(pixels[::step, ::step, 0]), 5)
    surround = np.median(red[[0, 0, -1, -1], [0, -1, 0, -1]])
    lit = (red > surround + max(4, 0.14 * (np.percentile(red, 60) - surround))).astype(np.uint8)
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (41, 41))
    contours, _ = cv2.findContours(cv2.morphologyEx(lit, cv2.MORPH_OPEN, brush), cv2.RETR_EXTERNAL, 1)
    if not contours:
        raise InputError("no field of view was found")
    hull = cv2.convexHull(max(contours, key=cv2.contourArea))[:, 0].astype(np.float32) * step
    (x, y), radius = cv2.minEnclosingCircle(hull)
    return Field((pixels.shape[0], pixels.shape[1]), (y, x), 2 * radius, hull[:, ::-1].astype(float))
