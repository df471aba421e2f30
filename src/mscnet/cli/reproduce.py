"""`mscnet reproduce`."""

import typer

commands = typer.Typer()
