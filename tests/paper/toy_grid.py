"""The paper's data sets and networks in miniature."""

from dataclasses import replace
from functools import partial

from drawn_eyes import drawn_eye, save

from mscnet.evaluation.layouts import PUBLISHED
from mscnet.paper.baselines import CS2Net, R2UNet, UNet
from mscnet.paper.methods import METHODS
from mscnet.paper.network import Branch, MscNet


def narrowed(method):
    network = getattr(method.network, "func", method.network)
    size = {"widths": (2, 4, 4, 4, 4)} if network in (Branch, MscNet) else {"width": 2}
    assert network in (Branch, MscNet, UNet, R2UNet, CS2Net)
    return replace(method, network=partial(method.network, **size))


NARROW = [narrowed(method) for method in METHODS]


def draw_datasets(root, size=64):
    """All three sets, with their publishers' names and numbers of files."""
    for name, folder in (("DRIVE", "DRIVE"), ("STARE", "STARE"), ("CHASE", "CHASE_DB1")):
        for seed, case in enumerate(PUBLISHED[name].open(name, root / folder).cases):
            for path, picture in zip((case.photo, case.vessel), drawn_eye(seed, size), strict=True):
                save(path.with_name(path.name.removesuffix(".gz")), picture)
    return root
