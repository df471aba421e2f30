"""Masks and overlays as image files' bytes."""

import cv2
import numpy as np


def mask_png(mask: np.ndarray) -> bytes:
    """A boolean array as a black and white PNG."""
    return cv2.imencode(".png", mask.view(np.uint8), [cv2.IMWRITE_PNG_BILEVEL, 1])[1].tobytes()


def overlay_jpeg(pixels: np.ndarray, vessels: np.ndarray, centerline: np.ndarray) -> bytes:
    """The vessels tinted over the photograph."""
    picture = pixels[..., ::-1].copy()
    picture[vessels] = picture[vessels] // 2 + np.array([120, 110, 20], np.uint8)
    picture[centerline] = 255
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()
