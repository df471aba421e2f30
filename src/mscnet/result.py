"""What an analysis returns."""

from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from mscnet.centerline import centerline_in_photo
from mscnet.maps import Maps
from mscnet.output.pictures import mask_png, overlay_jpeg
from mscnet.output.table import save_single
from mscnet.photo import Photo


@dataclass(frozen=True)
class Result:
    """Full-size masks are made on first use, so a table-only run never pays for them."""

    image: str
    photo: Photo
    maps: Maps
    skeleton: np.ndarray
    measurements: dict[str, float | int | str | None]
    flags: tuple[str, ...]

    @cached_property
    def vessels(self) -> np.ndarray:
        return self.maps.mask("vessel")

    @cached_property
    def centerline(self) -> np.ndarray:
        return centerline_in_photo(self.skeleton, self.maps.frame)

    def row(self) -> dict[str, float | int | str | None]:
        """The cells of `measurements.csv`, all but `image`."""
        return {"status": "ok", "reason": "", "flags": ";".join(self.flags)} | self.measurements

    def files(self) -> dict[str, bytes]:
        """The contents of `images/<image>/`, by file name."""
        return {
            "vessels.png": mask_png(self.vessels),
            "centerline.png": mask_png(self.centerline),
            "overlay.jpg": self._repr_jpeg_(),
        }

    def save(self, out: str | PathLike[str]) -> None:
        save_single(Path(out), self.image, self.row(), self.files())

    def _repr_jpeg_(self) -> bytes:
        return overlay_jpeg(self.photo.pixels, self.vessels, self.centerline)
