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
    """By the whole `image`; failing that, a name and the input's path must end alike."""
    by_image, by_file = defaultdict(list), defaultdict(list)
    for item in inputs:
        by_image[spell(item.image)].append(item.image)
    found = {name: by_image[spelt] for name in names if (spelt := spell(name)) in by_image}
    claimed = {image for images in found.values() for image in images}
    for item in inputs:
        if item.image not in claimed:
            parts = spell(item.path).split("/")
            by_file[parts[-1]].append((item.image, parts))
    for name in names:
        if name not in found:
            parts = spell(name).split("/")
            if images := [image for image, path in by_file.get(parts[-1], ()) if _end_alike(parts, path, image)]:
                found[name] = images
    return found


def _end_alike(name: list[str], path: list[str], image: str) -> bool:
    """A full path from another machine counts if `image` and at least one folder agree."""
    is_full_path = not name[0] or name[0].endswith(":")
    depth = max(2, image.removeprefix("./").count("/") + 1) if is_full_path else len(name)
    return name[-depth:] == path[-depth:]


def _exact(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")


def _folded(name: str) -> str:
    return _exact(name).casefold()


def _stem(name: str) -> str:
    folded = _folded(name)
    return next((folded.removesuffix(suffix) for suffix in _SUFFIXES if folded.endswith(suffix)), folded)
