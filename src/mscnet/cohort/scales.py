"""`--um-per-px`: one number, or a table of images and scales as a spreadsheet saves it."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from mscnet.cohort.listing import Input
from mscnet.cohort.matching import match_names
from mscnet.errors import UsageError
from mscnet.measures.scale import check_scale

log = logging.getLogger(__name__)

_IMAGE_HEADINGS = ("image", "imagename", "filename", "file", "path")
_MICROMETRES = r"([uµμ\ufffd]m|microns?|micromet(re|er)s?)"
# Never a column chosen for being the only other one: it might hold ages.
_SCALE_HEADINGS = (
    re.compile(rf"{_MICROMETRES}(per)?(px|pixel)$|^(scale|pixel(size|spacing)){_MICROMETRES}$"),
    re.compile("^scale$"),
)
_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(?:[uµμ\ufffd]m(?:/px|/pixel)?)?", re.IGNORECASE)
_MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", ".")


def scales_for(option: str | float | Path | None, inputs: Sequence[Input]) -> dict[str, float]:
    """Micrometres per pixel by `image`, for the inputs that have one."""
    if option is None:
        return {}
    if _NUMBER.fullmatch(str(option)):
        return dict.fromkeys((item.image for item in inputs), _scale(str(option), "--um-per-px"))
    path = Path(str(option))
    if not path.is_file():
        raise UsageError(f"--um-per-px takes a number or a CSV file, and {option} is neither")
    listed = read_scales(path)
    names = match_names(listed, inputs, where=str(path))
    if not names:
        raise UsageError(f"{path} names none of the inputs; its `image` column should hold e.g. {inputs[0].image!r}")
    scales = {image: scale for image, name in names.items() if (scale := listed[name]) is not None}
    if without := [item.image for item in inputs if item.image not in scales and not item.verdict]:
        log.warning("%s has no scale for %d of the inputs, such as %r", path, len(without), without[0])
    return scales


def read_scales(path: Path) -> dict[str, float | None]:
    """The scale of each name in a CSV file; None where its cell is empty."""
    rows = _rows(path)
    header_line, headings = next(rows)
    image_column, scale_column = _columns(headings, f"{path}, line {header_line}")
    scales: dict[str, float | None] = {}
    for line, cells in rows:
        where = f"{path}, line {line}"
        if any(cells[len(headings) :]):
            raise UsageError(f"{where} has more cells than the header; put quotes round a value that holds a comma")
        cells += [""] * len(headings)
        name, text = cells[image_column], cells[scale_column]
        if "\ufffd" in name:
            raise UsageError(f"{where}: the name {name!r} is not UTF-8; save the table as CSV UTF-8")
        if name and cells[: len(headings)] != headings:
            scale = None if text.lower() in _MISSING else _scale(text, where)
            if scales.setdefault(name, scale) != scale:
                raise UsageError(f"{where} gives {name!r} a second, different scale")
    return scales


def _rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, from the header on. The delimiter is the one that sets an `image` heading apart."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
        try:
            for line, cells in rows:
                if sum(map(bool, cells)) > 1 and any(_plain(cell) in _IMAGE_HEADINGS for cell in cells):
                    yield line, cells
                    yield from rows
                    return
        except csv.Error as error:
            raise UsageError(f"{path}, line {reader.line_num}: {error}; save it as CSV UTF-8") from error
    raise UsageError(f"{path} has no header with the columns `image` and `um_per_px`; save it as CSV UTF-8 with both")


def _columns(headings: list[str], where: str) -> tuple[int, int]:
    plain = [_plain(heading) for heading in headings]
    image = next(plain.index(heading) for heading in _IMAGE_HEADINGS if heading in plain)
    for pattern in _SCALE_HEADINGS:
        places = [place for place, heading in enumerate(plain) if pattern.search(heading)]
        if len(places) == 1:
            return image, places[0]
        if places:
            break
    raise UsageError(f"{where} should have exactly one column named `um_per_px` or `scale`; it has {headings}")


def _plain(heading: str) -> str:
    return re.sub(r"[^a-zµμ\ufffd]", "", heading.lower())


def _scale(text: str, where: str) -> float:
    """A comma is a decimal one: no camera has a thousand micrometres to the pixel."""
    number = _NUMBER.fullmatch(text)
    if number is None:
        raise UsageError(f"{where}: {text!r} is not a number of micrometres per pixel")
    scale = float(number[1].replace(",", "."))
    try:
        check_scale(scale)
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from None
    return scale
