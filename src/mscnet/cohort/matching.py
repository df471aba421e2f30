"""Which input does someone mean by a name in a table of scales, or by the name of a disc mask?"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from mscnet.cohort.listing import PICTURE_SUFFIXES, Input
from mscnet.errors import UsageError

_SUFFIXES = sorted(PICTURE_SUFFIXES, key=len, reverse=True)


def match_names(names: Iterable[str], inputs: Sequence[Input], *, where: str) -> dict[str, str]:
    """For each input that one of `names` stands for, that name by the input's `image`.

    A name may have more or fewer folders in front, either slash, another case, and another extension or none. The
    closest spelling wins. A name that fits several inputs, or an input that several fit, is an error.
    """
    matches: dict[str, str] = {}
    unmatched = list(names)
    for spell in (_exact, _folded, _stem):
        if not unmatched or len(matches) == len(inputs):
            break
        found = _match(unmatched, inputs, spell)
        earlier = set(matches)
        for name, images in found.items():
            images = [image for image in images if image not in earlier]
            if len(images) > 1:
                raise UsageError(f"{where}: {name!r} could be {images[0]!r} or {images[1]!r}; give its folder too")
            if images and matches.setdefault(images[0], name) != name:
                raise UsageError(f"{where}: both {matches[images[0]]!r} and {name!r} could be {images[0]!r}")
        unmatched = [name for name in unmatched if name not in found]
    return matches


def _match(names: list[str], inputs: Sequence[Input], spell: Callable[[str], str]) -> dict[str, list[str]]:
    """By the whole `image`; failing that, by the end of the path; failing that, by the end of the name."""
    by_image, by_file = defaultdict(list), defaultdict(list)
    for item in inputs:
        image, path = spell(item.image), spell(item.path)
        by_image[image].append(item.image)
        by_file[path.rpartition("/")[2]].append((item.image, f"/{image}", f"/{path}"))
    found = {name: by_image[spelt] for name in names if (spelt := spell(name)) in by_image}
    claimed = {image for images in found.values() for image in images}
    for name in names:
        if name not in found:
            spelt = f"/{spell(name)}"
            near = [triple for triple in by_file.get(spelt.rpartition("/")[2], ()) if triple[0] not in claimed]
            images = [image for image, _, path in near if path.endswith(spelt)]
            if images := images or [image for image, ending, _ in near if spelt.endswith(ending)]:
                found[name] = images
    return found


def _exact(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def _folded(name: str) -> str:
    return _exact(name).casefold()


def _stem(name: str) -> str:
    folded = _folded(name)
    return next((folded.removesuffix(suffix) for suffix in _SUFFIXES if folded.endswith(suffix)), folded)
