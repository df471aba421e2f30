"""The paper's three data sets and their splits."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from mscnet.errors import UsageError
from mscnet.evaluation.cases import Case, Dataset
from mscnet.evaluation.layouts import PUBLISHED

FOLDS = {"DRIVE": 1, "STARE": 4, "CHASE": 4}


@dataclass(frozen=True)
class Fold:
    """`number` starts at 1."""

    dataset: Dataset
    number: int
    training: tuple[Case, ...]
    test: tuple[Case, ...]


def split_into_folds(dataset: Dataset) -> list[Fold]:
    """DRIVE's own split. Otherwise every fourth person is tested together, so that two eyes are never parted."""
    if (count := FOLDS[dataset.name]) == 1:
        return [Fold(dataset, 1, dataset.split("train"), dataset.split("test"))]
    cases = dataset.split("all")
    people = sorted({case.person or case.key for case in cases})
    tests = [tuple(case for case in cases if (case.person or case.key) in people[at::count]) for at in range(count)]
    return [
        Fold(dataset, number, tuple(case for case in cases if case not in test), test)
        for number, test in enumerate(tests, 1)
    ]


def find_datasets(data: Path, names: Iterable[str]) -> tuple[list[Dataset], list[str]]:
    """The named sets in `data` or its folders, and a message for each that is absent. An incomplete one is an error."""
    found, absent = [], []
    for name in names:
        layout, usual = PUBLISHED[name], data / name.replace("CHASE", "CHASE_DB1")
        root = next((each for each in [usual, data, *sorted(data.glob("*/"))] if any(each.glob(layout.mark))), None)
        dataset = layout.open(name, root or usual)
        try:
            dataset.split("all")
        except UsageError as error:
            if root:
                raise
            absent.append(str(error))
        else:
            found.append(dataset)
    return found, absent
