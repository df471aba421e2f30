"""What a user sees of a run: progress, a closing summary, and why it stopped."""

import contextlib
import logging
import re
import signal
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import typer

from mscnet.cohort.jobs import Analyze, Job
from mscnet.cohort.run import Options, Summary, run
from mscnet.cohort.workers import WorkerLostError
from mscnet.output.folder import TABLE, ResultFolder
from mscnet.output.manifest import Manifest
from mscnet.output.merge import merge

SAMPLE = Path(__file__).parents[1] / "sample" / "retina.jpg"
HEADLINES = ("quality", "laterality", "vessel_density", "fractal_dimension", "tortuosity", "crae_px", "crve_px", "avr")
LOG_INTERVAL_S = 30
REASONS_SHOWN, NAMES_SHOWN = 10, 3


def run_and_report(job: Job, inputs: list[Path], out: Path, options: Options) -> None:
    summary = _run(job, inputs, out, options)
    folder = summary.folder
    _print_rows(folder, summary.images)
    if summary.resumed:
        _say(f"{summary.resumed:,} had been done by an earlier run.")
    if summary.passed_over:
        _say(f"Passed over, as no pictures: {_some(summary.passed_over)}")
    others = len(folder.images()) - len(summary.images)
    _say(f"Table: {out / TABLE}" + (f" (with {others:,} more from other runs)" if others else ""))
    if options.shard.total > 1 and (missing := Manifest.read(out).unfinished_shards()):
        _say(f"Shards that this folder still lacks: {_some(missing)}")
    if any(folder.entries[image].status == "failed" for image in summary.images):
        raise typer.Exit(1)


def run_demo(out: Path) -> None:
    summary = _run(Analyze(), [SAMPLE], out, Options())
    folder, [image] = summary.folder, summary.images
    row = folder.row(image)
    if row["status"] != "ok":
        _print_rows(folder, [image])
        raise typer.Exit(1)
    _say(f"Analyzed the bundled photograph, {image}:")
    for name in HEADLINES:
        _say(
            f"  {name:<19}{row[name]:.4g}" if isinstance(row.get(name), float) else f"  {name:<19}{row.get(name) or ''}"
        )
    _say(f"Overlay: {folder.files(image)['overlay.jpg']}")
    _say(f"Table:   {out / TABLE}")
    _say(f"Browse:  mscnet view {out}")


def merge_and_report(parts: list[Path], out: Path) -> None:
    with _explained_stops(out):
        folder = merge(parts, out)
    _print_rows(folder, folder.images())
    _say(f"Table: {out / TABLE}")
    if missing := Manifest.read(out).unfinished_shards():
        _say(f"mscnet: the table is incomplete. Shards missing or unfinished: {_some(missing, 50)}", error=True)
        raise typer.Exit(1)


def _run(job: Job, inputs: list[Path], out: Path, options: Options) -> Summary:
    handler = logging.StreamHandler()
    handler.addFilter(logging.Filter("mscnet"))  # Dask logs a traceback for every closed connection
    logging.basicConfig(format="mscnet: %(message)s", handlers=[handler])
    with _explained_stops(out), _progress() as report:
        return run(job, inputs, out, options, report)


@contextlib.contextmanager
def _explained_stops(out: Path) -> Iterator[None]:
    """A scheduler's SIGTERM ends a run as cleanly as Ctrl-C does."""
    again = f"Finished rows are safe in {out}; the same command carries on from there."
    handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except KeyboardInterrupt:
        _say(f"mscnet: interrupted. {again}", error=True)
        raise typer.Exit(130) from None
    except (OSError, WorkerLostError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        if isinstance(error, PermissionError):
            cause += f" for {error.filename2 or error.filename} (is it open in another program?)"
        _say(f"mscnet: stopped: {cause}. {again}", error=True)
        raise typer.Exit(1) from None
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, or a line now and then in a log. One input needs neither."""
    with contextlib.ExitStack() as stack:
        show: Callable[[int, int], None] | None = None

        def report(done: int, total: int) -> None:
            nonlocal show
            if total > 1:
                show = show or (stack.enter_context(_bar(done, total)) if sys.stderr.isatty() else _log_lines())
                show(done, total)

        yield report


@contextlib.contextmanager
def _bar(done: int, total: int) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "elapsed", TimeRemainingColumn(), "left"
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=2) as bar:
        task = bar.add_task("", total=total, completed=done)
        yield lambda done, _: bar.update(task, completed=done)


def _log_lines() -> Callable[[int, int], None]:
    due = 0.0

    def show(done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due and done < total:
            _say(f"{done:,}/{total:,} done", error=True)
            due = time.monotonic() + LOG_INTERVAL_S

    return show


def _print_rows(folder: ResultFolder, images: list[str]) -> None:
    counts = Counter(folder.entries[image].status for image in images)
    _say(f"{counts['ok']:,} ok, {counts['failed']:,} failed, {counts['skipped']:,} skipped.")
    kinds = defaultdict(list)
    for image in images:
        entry = folder.entries[image]
        if entry.status != "ok":
            kinds[entry.status, re.sub(r"[\d.,]+", "", entry.reason)].append(image)  # alike but for their figures
    ranked = sorted(kinds.items(), key=lambda kind: (kind[0][0], -len(kind[1])))
    for (status, _), alike in ranked[:REASONS_SHOWN]:
        _say(f"  {status}: {_some(alike)}\n    {folder.entries[alike[0]].reason}")
    if len(ranked) > REASONS_SHOWN:
        _say(f"  and {len(ranked) - REASONS_SHOWN} more reasons; see the table's `reason` column")


def _some(names: list[str], limit: int = NAMES_SHOWN) -> str:
    shown = ", ".join(name if name.isprintable() else ascii(name) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def _say(text: str, *, error: bool = False) -> None:
    """A name that the console cannot show must not end the run, nor must a log on a full disk hide the exit status."""
    encoding = (sys.stderr if error else sys.stdout).encoding
    with contextlib.suppress(OSError):
        typer.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=error)
