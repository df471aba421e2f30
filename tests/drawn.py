"""Shapes with known answers, for tests and the validation benchmark. A curve is an array of points x + iy."""

import cv2
import numpy as np
from scipy.spatial import KDTree

SPACING = 0.2  # pixels between a curve's points


def line(start, length, degrees):
    return start + np.linspace(0, length, round(length / SPACING)) * np.exp(1j * np.radians(degrees))


def arc(radius, degrees):
    return radius * np.exp(1j * np.linspace(0, np.radians(degrees), round(radius * np.radians(degrees) / SPACING)))


def sine(amplitude, wavelength, span=400):
    x = np.linspace(0, span, round(3 * span / SPACING))
    return x + 1j * amplitude * np.sin(2 * np.pi * x / wavelength)


def centred(curve, degrees=0.0, at=256 + 256j):
    """The curve turned, with the middle of its box at `at`."""
    curve = curve * np.exp(1j * np.radians(degrees))
    return curve - complex(curve.real.max() + curve.real.min(), curve.imag.max() + curve.imag.min()) / 2 + at


def length(curve):
    return np.abs(np.diff(curve)).sum()


def tortuosity(curve):
    return length(curve) / abs(curve[-1] - curve[0])


def tubes(*curves_and_widths, side=512):
    """A boolean mask of the pixels whose centres are within half a width of a curve."""
    mask = np.zeros((side, side), bool)
    for curve, width in curves_and_widths:
        points, near = np.column_stack([curve.real, curve.imag]), np.zeros((side, side), np.uint8)
        cv2.polylines(near, [np.rint(points[::5]).astype(np.int32)], False, 1, int(width) + 6)
        rows, columns = np.nonzero(near)
        distance, _ = KDTree(points, leafsize=64).query(np.column_stack([columns, rows]))
        mask[rows, columns] |= distance <= width / 2
    return mask


def disc(centre, radius, side=512):
    rows, columns = np.ogrid[:side, :side]
    return np.abs(columns + 1j * rows - centre) <= radius


def coloured(artery, vein):
    """Red, blue, and green for both."""
    return np.dstack([artery & ~vein, artery & vein, vein & ~artery]).astype(np.uint8) * 255


def wheel(artery_widths, vein_widths, centre=256.3 + 255.8j, radius=40, side=512):
    """Alternate arteries and veins as spokes from a disc: the coloured mask, and the disc's."""
    step = 360 / max(len(artery_widths), len(vein_widths))

    def spokes(widths, first):
        angles = first + step * np.arange(len(widths))
        starts = centre + 1.2 * radius * np.exp(1j * np.radians(angles))
        curves = [line(start, 4.4 * radius, angle) for start, angle in zip(starts, angles, strict=True)]
        return tubes(*zip(curves, widths, strict=True), side=side)

    return coloured(spokes(artery_widths, 7), spokes(vein_widths, 7 + step / 2)), disc(centre, radius, side)
