"""Random drawings of things that may be mistaken for a retina."""

import cv2
import numpy as np

SIDE = 256


def clouds(random, cells, channels=3):
    """Smooth noise from -1 to 1, with about `cells` blobs across."""
    coarse = random.uniform(-1, 1, (cells, cells, channels)).astype(np.float32)
    return cv2.resize(coarse, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC).reshape(SIDE, SIDE, channels)


def to_bytes(levels):
    return levels.clip(0, 255).astype(np.uint8)


def _colour(random):
    return random.uniform(0, 255, 3) if random.random() < 0.5 else random.uniform(0, 235) + random.uniform(0, 20, 3)


def _backdrop(random, colour):
    shading = 1 + random.uniform(0, 0.3) * random.integers(2) * clouds(random, random.integers(2, 12), 1)
    return to_bytes(colour * shading)


def _tree(canvas, random, point, angle, width, colour, step, wander):
    while width > 0.7:
        angles = angle + random.normal(0, wander, 6).cumsum()
        path = point + step * np.vstack([(0, 0), np.column_stack([np.cos(angles), np.sin(angles)]).cumsum(axis=0)])
        cv2.polylines(canvas, [(16 * path).astype(np.int32)], False, colour.tolist(), round(width), cv2.LINE_AA, 4)
        point, angle = path[-1], angles[-1]
        _tree(canvas, random, point, angle + random.normal(0, 0.8), 0.6 * width, colour, step, wander)
        width *= 0.8


def branches(random):
    ground = _colour(random)
    canvas = _backdrop(random, ground)
    ink = ground * random.uniform(0.1, 0.85) if random.random() < 0.7 else _colour(random)
    step, wander = random.uniform(2, 9), random.uniform(0, 0.3)
    for _ in range(random.integers(1, 9)):
        _tree(canvas, random, random.uniform(0, SIDE, 2), random.uniform(0, 7), random.uniform(1, 5), ink, step, wander)
    return canvas


def texture(random):
    levels = sum(clouds(random, random.choice([3, 6, 12, 25, 50, 100, 256]), random.choice([1, 3])) for _ in range(2))
    if random.random() < 0.3:  # ridges, like marble or cracks
        levels = np.minimum(np.abs(levels), random.uniform(0.05, 0.5)) * 3 - 1
    return to_bytes(_colour(random) * (1 + random.uniform(0.15, 0.8) * levels))


def blank(random):
    """A lens cap, a wall or a lamp."""
    offsets = np.indices((SIDE, SIDE)) - random.uniform(80, 176, (2, 1, 1))
    glow = np.exp(-(offsets**2).sum(axis=0) / 10 ** random.uniform(3.8, 7))[..., None]
    return to_bytes(_colour(random) * random.choice([0.03, 1]) * glow + random.uniform(0, 10) * clouds(random, SIDE))


def ruled(random):
    canvas, ink = _backdrop(random, _colour(random)), _colour(random).tolist()
    gap = random.integers(6, 50)
    for at in range(0, SIDE, gap):
        if gap % 3:
            cv2.line(canvas, (0, at), (SIDE, at), ink, 1 + gap // 30)
            cv2.line(canvas, (at, 0), (at, SIDE * (gap % 2)), ink, 1 + gap // 30)
        else:
            cv2.putText(canvas, "".join(map(chr, random.integers(32, 123, 60))), (5, at), 0, gap / 40, ink, 1, 16)
    return canvas


def outer_eye(random):
    """Lids, lashes, a veined white, an iris and a pupil, which may glow red."""
    centre, radius = random.uniform(100, 156, 2), random.uniform(30, 110)
    rows, columns = np.indices((SIDE, SIDE), np.float32)
    spokes = (columns - centre[0]) + 1j * (rows - centre[1])
    distance = np.abs(spokes)[..., None] / radius

    def within(level, limit):
        return ((limit - level) / random.uniform(0.02, 0.12) + 0.5).clip(0, 1)

    white = _backdrop(random, random.uniform(150, 245) * random.uniform((1, 0.75, 0.6), 1))
    for angle in random.uniform(0, 7, random.integers(12)):
        root = centre + 2.2 * radius * np.array([np.cos(angle), np.sin(angle)])
        _tree(white, random, root, angle + np.pi, 1.5, np.array([170.0, 70, 60]), 4, 0.25)
    fibres = np.interp(np.angle(spokes), np.linspace(-np.pi, np.pi, 150), random.uniform(-1, 1, 150))[..., None]
    shades = [(110, 60, 30), (60, 35, 20), (170, 100, 40), (100, 120, 140), (110, 115, 70)]
    iris = random.choice(shades) * (1 + random.uniform(0, 0.3) * fibres + 0.15 * clouds(random, 25, 1))
    pupil = (10, 8, 8) if random.random() < 0.6 else random.uniform(0.4, 1) * np.array([240, 110, 50])
    eye = white + within(distance, 1) * (iris - white)
    eye += within(distance, random.uniform(0.2, 0.75)) * (pupil - eye)
    eye += within(np.abs(spokes - complex(*random.normal(0, 0.2 * radius, 2)))[..., None] / radius, 0.07) * (255 - eye)
    opening = random.uniform(0.6, 1.4)
    lids = (np.abs(spokes.imag) / radius + opening * (spokes.real / (2.4 * radius)) ** 2)[..., None]
    skin = _backdrop(random, random.uniform(0.35, 1.1) * np.array([225, 155, 120]))
    eye = to_bytes(skin + within(lids, opening) * (eye - skin))
    for across in random.uniform(-2, 2, random.integers(80)):
        root = centre + radius * np.array([across, -opening * (1 - (across / 2.4) ** 2)])
        _tree(
            eye, random, root, random.normal(-1.6 + 0.4 * across, 0.3), 0.8, np.array([30.0, 20, 15]), radius / 14, 0.1
        )
    return eye


DRAWINGS = (branches, branches, texture, blank, ruled, outer_eye, outer_eye)
