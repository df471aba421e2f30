"""`mscnet analyze`."""

import typer

commands = typer.Typer()
