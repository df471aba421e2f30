"""Keeping `measurements.csv` in step with the reviews, which are safe in the journal from the moment they are made."""

import logging
import threading

from mscnet.output.folder import TABLE
from mscnet.viewer.run import Run

log = logging.getLogger(__name__)

PAUSE_S_PER_ROW = 2e-4  # a long table takes seconds to write, so it waits until the reviewer pauses
RETRY_S = 5


class Reviews:
    """`trouble` says why the table is behind, if it is."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._timer: threading.Timer | None = None
        self._timer_lock, self._write_lock = threading.Lock(), threading.Lock()
        self.trouble = ""
        self._behind = self._was_left_behind()
        if self._behind:
            self._write_later(self._pause())

    def set(self, image: str, verdict: str, note: str) -> None:
        self._run.set_review(image, verdict, note)
        self._behind = True
        self._write_later(self._pause())

    def close(self) -> None:
        self._write()
        if self.trouble:
            log.warning("%s The next `mscnet view` of this folder tries again.", self.trouble)
        with self._timer_lock:
            if self._timer:
                self._timer.cancel()

    def _was_left_behind(self) -> bool:
        """As after a viewer that was killed."""
        table = self._run.path / TABLE
        written = table.stat().st_mtime if table.exists() else 0
        return any(self._run.review(image).time > written for image in self._run.entries)

    def _pause(self) -> float:
        return PAUSE_S_PER_ROW * len(self._run.entries)

    def _write_later(self, seconds: float) -> None:
        with self._timer_lock:
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(seconds, self._write)
            self._timer.daemon = True
            self._timer.start()

    def _write(self) -> None:
        with self._write_lock:
            if not self._behind:
                return
            self._behind = False
            try:
                self._run.write_table()
                self.trouble = ""
            except OSError as error:
                self._behind = True
                self.trouble = (
                    f"Your reviews are saved, but not yet in {TABLE}: {error.strerror}. Is it open in another program?"
                )
                self._write_later(max(RETRY_S, self._pause()))
