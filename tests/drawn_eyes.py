"""Small generated photographs with known labels."""

import cv2
import numpy as np
from PIL import Image


def drawn_eye(seed, size=128):
    """An RGB photograph and its vessel mask."""
    rng = np.random.default_rng(seed)
    field = cv2.circle(np.zeros((size, size), np.uint8), (size // 2, size // 2), int(size * 0.47), 1, -1) > 0
    vessels = np.zeros((size, size), np.uint8)
    for start, end in rng.integers(0, size, (6, 2, 2)).tolist():
        cv2.line(vessels, start, end, 1, 2)
    vessels = (vessels > 0) & field
    colours = np.where(vessels[..., None], (130, 45, 30), (200, 110, 60)) + rng.normal(0, 2, (size, size, 3))
    return (colours * field[..., None]).astype(np.uint8), vessels


def save(path, array):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(array * np.uint8(255) if array.dtype == bool else array).save(path)


def labelled_folder(root, count=5):
    for index in range(count):
        photo, vessels = drawn_eye(index)
        save(root / "images" / f"eye.{index}.png", photo)
        save(root / "labels" / f"eye.{index}.png", vessels)
    return root
