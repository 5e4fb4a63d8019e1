"""What `track` and `stitch` share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ..errors import InvalidInputError
from ..formats.tables import read_seqinfo, read_table
from ..tracking.result import Summary

EXISTING = click.Path(exists=True, dir_okay=False, path_type=Path)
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
    click.argument("file", type=EXISTING),
    click.option("-o", "--output", type=OUTPUT, required=True, help="The file to write."),
    click.option("--seqinfo", type=EXISTING, help="A seqinfo.ini that has the frame rate."),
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


def run(
    job: Callable[..., Any],
    file: Path,
    output: Path,
    seqinfo: Path | None,
    fps: float | None,
    columns: dict[str, str],
    **options: Any,
) -> None:
    """Read the file, run `track` or `stitch`, write the same kind of file, and say what changed."""
    if seqinfo is not None:
        if fps is not None:
            raise click.UsageError("give --fps or --seqinfo, not both")
        fps = read_seqinfo(seqinfo).fps
    if output.exists() and output.samefile(file):
        raise click.UsageError(f"{output} is the input: choose another output")
    source = read_table(file, columns)
    if fps is None and "width" in source.table and "left" in source.table:
        raise click.UsageError("boxes need the frame rate: give --fps or --seqinfo")
    if options["margins"] and source.is_motchallenge:
        raise click.UsageError("MOTChallenge text has no column for --margins: use CSV")
    try:
        result = job(source.table, fps, **options)
    except InvalidInputError as error:
        raise InvalidInputError(f"{file}: {error}") from error
    source.write(result, output)
    click.echo(Summary(**result.attrs["summary"]))
