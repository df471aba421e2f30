"""Refuse pictures that are not retinas, so that they never get a row of numbers."""

from mscnet.errors import InputError
from mscnet.field import Field
from mscnet.maps import Maps
from mscnet.photo import Photo
from mscnet.preprocessing import View


def require_retina(photo: Photo, field: Field, view: View, maps: Maps) -> None:
    """Raise `InputError` unless the picture looks like a fundus."""
    if not (maps.in_frame("vessel") > maps.thresholds["vessel"]).any():
        raise InputError("not a fundus photograph: no vessels were found")
