"""Small scenes whose true tracks are in the column `person`."""

import numpy as np
import pandas as pd

FPS = 25
BOX = ["left", "top", "width", "height"]


def walkers(n=4, n_frames=150, noise=0.5, seed=0):
    """People who walk in lanes of their own, in alternating directions."""
    rng = np.random.default_rng(seed)
    frame, person = np.divmod(np.arange(n * n_frames), n)
    left = 600 + np.where(person % 2, -2.0, 2.0) * (frame - n_frames / 2)
    table = pd.DataFrame({"frame": frame + 1, "person": person, "left": left})
    table = table.assign(top=200.0 * person, width=40.0, height=100.0, score=0.9)
    table[BOX] += rng.normal(0, noise, (len(table), 4))
    return table.assign(id=table.person)


def broken(table, person=0, first=60, last=75):
    """Hide a person, who comes back under a new id."""
    theirs = table.person == person
    table = table.assign(id=table.id.mask(theirs & (table.frame > last), 100 + person))
    return table[~(theirs & table.frame.between(first, last))]


def as_points(table):
    return table.rename(columns={"left": "x", "top": "y"}).drop(
        columns=["width", "height", "score"]
    )


def is_right(result):
    """Whether tracks and people correspond one to one."""
    seen = result[~result.filled]
    n_pairs = len(seen[["person", "track"]].drop_duplicates())
    return (seen.track >= 0).all() and n_pairs == seen.person.nunique() == seen.track.nunique()
