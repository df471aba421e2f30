"""`mscnet train`."""

import typer

commands = typer.Typer()
