"""A running `mscnet view` and a headless Chromium, for the viewer's benchmark and picture."""

import contextlib
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

MSCNET = (sys.executable, "-m", "mscnet")
WINDOW = {"width": 1440, "height": 860}
SETTLED = "body[aria-busy=false]"


@contextlib.contextmanager
def viewing(out: Path) -> Iterator[tuple[str, int]]:
    """The page's address and the server's process id."""
    with subprocess.Popen([*MSCNET, "view", out, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], server.pid
        finally:
            server.terminate()


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        yield browser
