import cv2
import pytest

from mscnet.photo import read_pixels


@pytest.fixture(scope="session")
def retina(sample):
    """The bundled photograph at 706 px."""
    pixels = cv2.resize(read_pixels(sample), (706, 706), interpolation=cv2.INTER_AREA)
    pixels.flags.writeable = False
    return pixels


@pytest.fixture(scope="session")
def small(retina):
    """A small, oblong photograph, for file formats."""
    return cv2.resize(retina, (160, 160), interpolation=cv2.INTER_AREA)[16:144].copy()
