"""`reproduce`: compute the cells that a run folder lacks, then write its tables, figures and report."""

import logging
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from pathlib import Path
from time import monotonic

import torch
from filelock import FileLock, Timeout

from mscnet.errors import UsageError
from mscnet.evaluation.cases import Dataset
from mscnet.paper.budget import Budget
from mscnet.paper.claims import COMPARED
from mscnet.paper.experiments import OutOfTimeError, run_filter, run_network
from mscnet.paper.figures import draw_figures
from mscnet.paper.folds import split_into_folds
from mscnet.paper.methods import METHODS
from mscnet.paper.published import SIDES, TITLES, published_rows
from mscnet.paper.report import write_report
from mscnet.paper.store import FILTERS, Store, write_result
from mscnet.paper.tables import timed_network, write_tables
from mscnet.paper.timing import time_network
from mscnet.training.loop import Report, State
from mscnet.training.method import Method
from mscnet.training.recipe import Recipe, read_recipe

log = logging.getLogger(__name__)
NAMES = (*FILTERS, *(method.name for method in METHODS))


@dataclass(frozen=True)
class Plan:
    """What to compute. The tables also show whatever else the run folder holds at this budget.

    `names` are of methods, and the keys of `sides` of data sets. Seeds after the first train only the networks that
    the claims compare.
    """

    budget: Budget
    tables: Collection[int] = tuple(TITLES)
    names: Collection[str] = NAMES
    sides: Mapping[str, int] = field(default_factory=SIDES.copy)
    networks: Sequence[Method] = METHODS
    seeds: int = 1


@dataclass(frozen=True)
class _Job:
    title: str
    result: Path
    compute: Callable[[], None]


def default_recipe(run: Path, device: torch.device) -> Recipe:
    """The paper's on a GPU, and for a run that was begun with it; otherwise the reduced one."""
    full = Store(run, Budget(read_recipe("paper")))
    return (
        full.budget.recipe
        if device.type == "cuda" or full.budget.name in full.budgets()
        else read_recipe("paper-reduced")
    )


def reproduce(
    datasets: Sequence[Dataset],
    run: Path,
    plan: Plan,
    device: torch.device,
    *,
    minutes: float = math.inf,
    report: Report = lambda state, progress: None,
) -> list[str]:
    """Returns the cells that the minutes did not allow. A cell that has begun its scoring finishes it.

    Several processes may share `run`: each takes the next cell that is neither done nor begun by another.
    """
    deadline, store = monotonic() + 60 * minutes, Store(run, plan.budget)

    def report_or_stop(state: State, progress: float) -> None:
        report(state, progress)
        if monotonic() >= deadline:
            raise OutOfTimeError

    _prepare_folder(run)
    jobs, taken = list(_jobs(datasets, store, plan, device, report_or_stop)), set()
    try:
        with suppress(OutOfTimeError):
            for job in jobs:
                if not job.result.exists() and monotonic() < deadline and not _compute_unless_taken(job, run):
                    taken.add(job.title)
    finally:
        with FileLock(run / ".lock"):
            # Tables from an earlier call are rewritten too, or the folder could hold two budgets' side by side.
            tables = [number for number in TITLES if number in plan.tables or (run / f"table{number}.csv").exists()]
            write_tables(store, tables)
            write_report(store, tables, draw_figures(store, datasets))
    return [job.title for job in jobs if not job.result.exists() and job.title not in taken]


def _prepare_folder(run: Path) -> None:
    outputs = [path for name in ("report.md", "table[3-7].csv", "figure[4-6].png") for path in run.glob(name)]
    if run.is_file() or (outputs and not (run / "results").is_dir()):
        raise UsageError(f"{(outputs or [run])[0]} is not from `mscnet reproduce`; choose another folder")
    (run / "results").mkdir(parents=True, exist_ok=True)


def _compute_unless_taken(job: _Job, run: Path) -> bool:
    """False if another process is computing this cell."""
    try:
        lock = FileLock(run / ".locks" / job.result.relative_to(run / "results")).acquire(blocking=False)
    except Timeout:
        log.info("%s is left to another process", job.title)
        return False
    with lock:
        if not job.result.exists():
            log.info("%s", job.title)
            job.compute()
    return True


def _jobs(
    datasets: Sequence[Dataset], store: Store, plan: Plan, device: torch.device, report: Report
) -> Iterator[_Job]:
    """The quick timings first; then set by set and fold by fold, so that a short run gives whole comparisons."""
    networks = {method.name: method for method in plan.networks}
    rows = [row for row in published_rows(*plan.tables) if row.dataset in plan.sides and row.source[0] in plan.names]
    for name, method in dict.fromkeys((row.dataset, timed_network(row)) for row in rows if row.table == 7):
        path = store.timing(name, method, device.type)
        yield _Job(f"{name}: timing {method}", path, partial(_time, networks[method], plan.sides[name], device, path))
    for repeat, dataset in product(range(plan.seeds), datasets):
        wanted = {row.source[0] for row in rows if row.table != 7 and row.dataset == dataset.name}
        names = [name for name in NAMES if name in wanted and (name in COMPARED or not repeat)]
        seeded = store.repeat(repeat)
        for fold, name in product(split_into_folds(dataset), names):
            yield _Job(
                f"{dataset.name}, fold {fold.number}: {name}" + (f", repeat {repeat}" if repeat else ""),
                seeded.result(dataset.name, name, fold.number),
                partial(run_filter, seeded, fold, name)
                if name in FILTERS
                else partial(run_network, seeded, fold, networks[name], plan.sides[dataset.name], device, report),
            )


def _time(method: Method, side: int, device: torch.device, path: Path) -> None:
    write_result(path, {"side": side} | time_network(method.network(), side, device))
