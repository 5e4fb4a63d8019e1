"""What `track` and `stitch` share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import click

EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_FOLDER = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)


def _column_names(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"write OURS=YOURS, as in frame=t, not {pair!r}")
    return dict(pair.split("=", 1) for pair in pairs)


column_option = click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="OURS=YOURS",
    callback=_column_names,
    help="The name of a CSV column, as in frame=t. May be repeated.",
)
_SHARED = (
    click.argument("file", type=FILE_OR_FOLDER),
    click.option("-o", "--output", type=Path, required=True, help="The file or folder to write."),
    click.option("--seqinfo", type=FILE_OR_FOLDER, help="A seqinfo.ini, or a folder of sequences."),
    click.option("--fps", type=float, help="Frames per second. Boxes need it, or --seqinfo."),
    column_option,
    click.option("--max-gap", type=float, help="The longest gap to link, in seconds."),
    click.option("--n-tracks", type=int, help="The exact number of tracks."),
    click.option("--fill/--no-fill", default=None, help="Fill gaps. [default: for boxes]"),
    click.option("--smooth/--no-smooth", default=None, help="Smooth tracks. [default: for boxes]"),
    click.option("--reject/--no-reject", default=None, help="Drop likely false tracks."),
    click.option("--interactions/--no-interactions", default=None, help="Use who was with whom."),
    click.option("--margins", is_flag=True, help="Add each link's margin to a CSV file."),
    click.option("--model", type=EXISTING, help="A model from `assocopt fit`."),
)


def tracking_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SHARED):
        command = option(command)
    return command
