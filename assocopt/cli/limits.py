"""`--time-limit` and `--gap`, for the commands that solve problems."""

import click

INTERRUPTED = 130  # the exit code that shells expect after Ctrl-C

time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Stop a solve then, with the best tracks so far and a bound.",
)
gap_option = click.option(
    "--gap",
    type=click.FloatRange(min=0),
    default=0.0,
    metavar="FRACTION",
    help="Stop a solve once cost and bound are this close: 0.01 is 1%.",
)
