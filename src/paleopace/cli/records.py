"""The commands that work on proxy records."""

from typer import Typer

app = Typer()
