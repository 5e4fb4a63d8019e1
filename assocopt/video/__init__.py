"""Evidence from pixels for `track` and `stitch`, and tracks drawn on video. Needs `[video]`."""

from .drawing import render
from .following import TRACKERS, BoxTracker
from .gathering import evidence

__all__ = ["TRACKERS", "BoxTracker", "evidence", "render"]
