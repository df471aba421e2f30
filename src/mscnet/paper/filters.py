"""The two untrained methods of Table 3: B-COSFIRE, and a filter in the style of WSF.

Each takes an RGB photograph and its field as a boolean array, and returns a float32 response from 0 to 255.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np
from scipy import fft

ORIENTATIONS = 12
DRIVE_DIAMETER = 540  # of the field, in pixels


@dataclass(frozen=True)
class Bar:
    """One B-COSFIRE filter: σ, ρmax, σ₀ and α of Azzopardi et al., Medical Image Analysis 2015, in pixels."""

    sigma: float
    length: int
    blur: float
    blur_growth: float
    one_sided: bool = False


@dataclass(frozen=True)
class Cosfire:
    bars: tuple[Bar, ...]
    threshold: float


COSFIRE = {
    "DRIVE": Cosfire((Bar(2.4, 8, 3, 0.7), Bar(1.8, 22, 2, 0.1, one_sided=True)), 37),
    "STARE": Cosfire((Bar(2.7, 12, 1, 0.6), Bar(2.1, 24, 1, 0.1, one_sided=True)), 40),
    "CHASE": Cosfire((Bar(4.8, 18, 3, 0.2), Bar(4.3, 34, 1, 0.1, one_sided=True)), 38),
}


def b_cosfire(pixels: np.ndarray, inside: np.ndarray, bars: Sequence[Bar]) -> np.ndarray:
    """The sum of the bars' responses."""
    image = _enhanced(pixels, inside)
    total = np.zeros_like(image)
    for bar in bars:
        centre, surround = (cv2.GaussianBlur(image, (0, 0), sigma) for sigma in (bar.sigma / 2, bar.sigma))
        blurred = _blurred_logarithms(np.maximum(centre - surround, 0), bar)
        angles = np.arange(ORIENTATIONS * (1 + bar.one_sided)) * math.pi / ORIENTATIONS
        total += np.exp(reduce(np.maximum, (_mean_along(blurred, angle, bar) for angle in angles)))
    return _scaled(total, inside)


def symmetry_filter(pixels: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Phase symmetry, combined along a bar as in B-COSFIRE.

    After the abstract of Zhao et al., IEEE TMI 2018. The constants were chosen on DRIVE's training photographs, so
    the filter works at their scale.
    """
    scale = DRIVE_DIAMETER / math.sqrt(4 * np.count_nonzero(inside) / math.pi)
    image = cv2.resize(_enhanced(pixels, inside), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    within = cv2.resize(inside.view(np.uint8), image.shape[::-1]).view(bool)
    bar = Bar(sigma=0, length=10, blur=6, blur_growth=0.7)
    means = (
        _mean_along(_blurred_logarithms(np.maximum(symmetry, 3e-3), bar), angle, bar)
        for angle, symmetry in _phase_symmetry(image, within)
    )
    return _scaled(cv2.resize(np.exp(reduce(np.maximum, means)), inside.shape[::-1]), inside)


def _phase_symmetry(image: np.ndarray, inside: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """For each direction of a line, (even − |odd| − noise) / amplitude over three log-Gabor scales."""
    rows, columns = image.shape
    padded = np.pad(image, [(0, fft.next_fast_len(size + 32) - size) for size in image.shape], "edge")
    down, across = np.meshgrid(*(fft.fftfreq(size).astype(np.float32) for size in padded.shape), indexing="ij")
    frequency, heading = np.maximum(np.hypot(down, across), 1e-9), np.arctan2(down, across)
    spectrum = fft.fft2(padded)
    bands = [spectrum * np.exp(-0.5 * (np.log(frequency * wavelength) / 0.6) ** 2) for wavelength in (5, 10, 20)]
    for angle in (turn * math.pi / ORIENTATIONS for turn in range(ORIENTATIONS)):
        # One half of the spectrum, so the real part of a response is its even filter and the imaginary its odd one.
        off_normal = (heading - angle + math.pi / 2) % (2 * math.pi) - math.pi
        window = np.exp(-0.5 * (off_normal / 0.8) ** 2)
        responses = np.stack([fft.ifft2(band * window)[:rows, :columns] for band in bands])
        amplitude, evenness = np.abs(responses).sum(axis=0), (responses.real - np.abs(responses.imag)).sum(axis=0)
        noise = float(np.median(amplitude[inside][::7])) + 1e-6
        # Phase alone is as symmetric in faint texture as in a vessel; the added amplitude tells them apart.
        yield angle, (evenness - 0.1 * noise) / (amplitude + 20 * noise)


def _enhanced(pixels: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """The green channel, grown outward so that the rim is no edge, with CLAHE, and inverted: vessels are bright."""
    known = cv2.erode(inside.view(np.uint8), np.ones((5, 5), np.uint8))
    _, nearest = cv2.distanceTransformWithLabels(1 - known, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    green = pixels[..., 1][known.view(bool)][nearest - 1]
    green = np.where(known, green, cv2.blur(green, (7, 7)))
    return 1 - cv2.createCLAHE(3.56, (8, 8)).apply(green) / np.float32(255)


def _blurred_logarithms(response: np.ndarray, bar: Bar) -> dict[int, np.ndarray]:
    """For each distance along the bar, the logarithm of the response's Gaussian-weighted maximum, padded by its length.

    In logarithms the weights separate by axis, and the geometric mean becomes a sum.
    """
    with np.errstate(divide="ignore"):  # one point without a response silences the whole bar
        padded = np.pad(np.log(response), bar.length, "edge")
    blurred = {}
    for distance in range(0, bar.length + 1, 2):
        sigma = (bar.blur + bar.blur_growth * distance) / 6
        plane = padded
        for _ in range(2):
            source, plane = plane, plane.copy(order="K")
            for step in range(1, int(3 * sigma + 0.5) + 1):
                lowered = source - 0.5 * (step / sigma) ** 2
                np.maximum(plane[step:], lowered[:-step], out=plane[step:])
                np.maximum(plane[:-step], lowered[step:], out=plane[:-step])
            plane = plane.T
        blurred[distance] = plane
    return blurred


def _mean_along(blurred: dict[int, np.ndarray], angle: float, bar: Bar) -> np.ndarray:
    """The mean of the points on a bar at `angle`, each shifted to the centre."""
    rows, columns = (size - 2 * bar.length for size in blurred[0].shape)
    places = range(0 if bar.one_sided else -bar.length, bar.length + 1, 2)
    total = np.zeros((rows, columns), np.float32)
    for place in places:
        top, left = (bar.length + round(place * part) for part in (math.sin(angle), math.cos(angle)))
        total += blurred[abs(place)][top : top + rows, left : left + columns]
    return total / len(places)


def _scaled(response: np.ndarray, inside: np.ndarray) -> np.ndarray:
    response = response * inside
    return response * (255 / max(response.max(), 1e-9))
