"""Remake the README's first picture from the bundled photograph: python tools/readme_picture.py"""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

import mscnet

sample = Path(mscnet.__file__).parent / "sample" / "retina.jpg"
overlay = BytesIO(mscnet.analyze(sample).files()["overlay.jpg"])
pair = np.hstack([Image.open(picture).resize((800, 800), Image.Resampling.LANCZOS) for picture in (sample, overlay)])
Image.fromarray(pair).save(Path(__file__).parents[1] / "docs/images/result.jpg", quality=86, subsampling=0)
