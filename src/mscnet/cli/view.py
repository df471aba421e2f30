"""`mscnet view`."""

import contextlib
import signal
from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def view(
    out: Annotated[
        Path | None,
        typer.Argument(metavar="[OUT]", help="A result folder. Without one, drop photographs on the page."),
    ] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="[default: any free one]", show_default=False)
    ] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Review a run in the browser."""
    import logging
    import threading
    import webbrowser

    from mscnet.viewer.app import open_app
    from mscnet.viewer.server import address_of, listen, make_server

    logging.basicConfig(format="mscnet: %(message)s")
    _stop_as_on_ctrl_c()
    with contextlib.suppress(KeyboardInterrupt), open_app(out) as app, listen(port) as listener:
        server, address = make_server(app), address_of(listener)
        typer.echo(f"The page is at {address}\nPress Ctrl-C to stop.")
        if not no_browser:
            # In a thread, since some browsers' commands return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run([listener])


def _stop_as_on_ctrl_c() -> None:
    """So that closing the terminal, too, writes the table and clears away what was dropped. `nohup` still holds."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
