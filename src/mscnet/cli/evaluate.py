"""`mscnet evaluate`."""

import typer

commands = typer.Typer()
