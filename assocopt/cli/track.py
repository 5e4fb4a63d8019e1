"""`assocopt track`."""

from __future__ import annotations

from typing import Any

import click

from ..tracking import pipeline
from .tracking_options import run, tracking_options


@click.command()
@tracking_options
def track(**options: Any) -> None:
    """Turn detections into tracks.

    FILE is MOTChallenge text, or CSV with a header. The output is of the same kind.
    """
    run(pipeline.track, **options)
