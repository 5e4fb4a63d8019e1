"""The terminal's last line, for progress that logs should not get."""

import sys

import click


def show_status(text: str = "") -> None:
    """Overwrite the line, or clear it."""
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{text}", err=True, nl=False)
