"""A photograph in, a result out."""

from os import PathLike
from pathlib import Path

import numpy as np

from mscnet.centerline import trace_centerline
from mscnet.field import find_field
from mscnet.landmarks import find_landmarks
from mscnet.model import Model, load_model
from mscnet.photo import Source, read_photo
from mscnet.quality import estimate_quality
from mscnet.result import Result
from mscnet.screening import require_retina

WORKING_SIDE = 1024


def analyze(
    source: Source, *, model: Model | str | PathLike[str] | None = None, um_per_px: float | None = None
) -> Result:
    """Analyze one fundus photograph, given as a path or an RGB array."""
    model = load_model(model)
    photo = read_photo(source)
    field = find_field(photo.pixels)
    view = model.info.preprocessing.view(photo.pixels, field)
    maps = model.predict(view, field).reframed(field.frame(WORKING_SIDE))
    require_retina(photo, field, view, maps)
    landmarks = find_landmarks(maps)
    quality = estimate_quality(field, view, maps, landmarks)
    name = "array" if isinstance(source, np.ndarray) else Path(source).name
    measurements = {"quality": quality, "laterality": landmarks.laterality}
    return Result(name, photo, maps, trace_centerline(maps), measurements, photo.flags + field.flags)
