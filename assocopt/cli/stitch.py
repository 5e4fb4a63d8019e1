"""`assocopt stitch`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from ..formats.tables import read_table
from ..tracking import pipeline
from .tracking_options import EXISTING, run, tracking_options


@click.command()
@tracking_options
@click.option("--detections", type=EXISTING, help="The raw detections, to follow across gaps.")
def stitch(detections: Path | None, **options: Any) -> None:
    """Repair a tracker's output: cut, relink, fill and smooth it.

    FILE is MOTChallenge text, or CSV with a header. The output is of the same kind.
    """
    if detections is not None:
        options["detections"] = read_table(detections, options["columns"]).table
    run(pipeline.stitch, **options)
