"""From finished tracks back to the user's table."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import import_extra
from ..jit import Floats, Ints
from .finishing import Samples
from .links import Scene
from .rows import Rows
from .table import Table


class Summary(NamedTuple):
    """What became of the input."""

    rows: int
    tracks: int
    joined: int
    """Links between different ids; for detections, links across a gap."""
    split: int
    """The tracker's links whose rows are now in different tracks."""
    filled: int
    rejected: int

    @classmethod
    def of(cls, scene: Scene, samples: Samples, n_rows: int) -> Summary:
        own = (samples.row >= 0) & (samples.row < n_rows)
        row, track = samples.row[own], samples.track[own]
        if (identity := scene.rows.identity) is None:
            new, split = np.diff(samples.frame[own]) > 1, np.zeros(0, np.bool_)
        else:
            new = (np.diff(identity[row]) != 0) | (identity[row[1:]] < 0)
            by_id = np.lexsort((samples.frame[own], identity[row]))
            ids = identity[row[by_id]]
            split = (np.diff(ids) == 0) & (ids[1:] >= 0) & (np.diff(track[by_id]) != 0)
        return cls(
            rows=n_rows,
            tracks=int(track.max(initial=-1)) + 1,
            joined=int(np.count_nonzero(new & (np.diff(track) == 0))),
            split=int(np.count_nonzero(split)),
            filled=len(own) - len(row),
            rejected=n_rows - len(row),
        )

    def __str__(self) -> str:
        return (
            f"{self.rows:,} rows in {self.tracks:,} tracks: {self.joined:,} joined, "
            f"{self.split:,} split, {self.filled:,} rows filled, {self.rejected:,} rows rejected"
        )


def assemble(
    source: Table,
    detections: Table | None,
    rows: Rows,
    samples: Samples,
    moved: bool,
    margin: Floats | None,
    summary: Summary,
) -> Any:
    """The input rows and then the filled ones, in the kind of table that came in."""
    data, n = source.data, len(source.data)
    own = (samples.row >= 0) & (samples.row < n)
    new = np.flatnonzero(~own)
    place = samples.row.copy()
    place[new] = np.arange(n, n + len(new))

    def spread(values: Any, blank: Any) -> Any:
        column = np.full(n + len(new), blank)
        column[place] = values
        return column

    # A filled row takes its frame, id and class from the row before it, and then its own frame.
    earlier = samples.row[np.maximum.accumulate(np.where(own, np.arange(len(own)), 0))[new]]
    inherited = {source.names[name] for name in ("frame", "id", "class") if name in source.names}
    columns: dict[Any, Any] = {}
    for name, column in data.items():
        filler = earlier if name in inherited else np.full(len(new), -1)
        columns[name] = _extended(column, np.append(np.arange(n), filler), name in inherited)
    if len(new):
        frame = rows.table_frame(np.append(rows.frame[:n], samples.frame[new]))
        columns[source.names["frame"]] = pd.Series(frame).astype(source.column("frame").dtype).array
    if moved or len(new):
        geometry = samples.geometry.copy()
        if rows.size is not None:
            geometry[:, :2] -= geometry[:, 2:] / 2
        changed = slice(None) if moved else new
        for name, values in zip(source.coordinates, geometry.T, strict=True):
            extended = np.append(source.numbers(name), np.empty(len(new)))
            extended[place[changed]] = values[changed]
            columns[source.names[name]] = extended
    if len(new) and "score" in source.names:
        score = source.numbers("score")
        columns[source.names["score"]] = np.append(score, score[earlier])
    added = {"track": spread(samples.track, -1), "filled": np.arange(n + len(new)) >= n}
    if detections is not None:
        added["detection"] = spread(np.where(samples.row >= n, samples.row - n, -1), -1)
    if margin is not None:
        added["margin"] = spread(margin, np.nan)
    for name in [name for name in added if name in columns]:  # the user's own is not overwritten
        other = f"input_{name}"
        while other in columns:
            other = f"input_{other}"
        columns[other] = columns.pop(name)
    result = pd.DataFrame(columns | added, index=_index(data.index, len(new)), copy=False)
    if source.polars_schema is not None:
        return _to_polars(result, source)
    result.attrs = {**data.attrs, "summary": summary._asdict()}
    return result


def _extended(column: pd.Series[Any], take: Ints, complete: bool) -> Any:
    """The column's values at `take`, missing at -1. Whole numbers never pass through floats."""
    if len(take) > len(column) and not complete and column.dtype.kind in "iub":
        column = column.convert_dtypes()
    return column.array.take(take, allow_fill=True)


def _index(index: pd.Index[Any], n_new: int) -> pd.Index[Any]:
    """The input's labels, then numbers that it does not use."""
    if not n_new:
        return index
    start = int(index.max()) + 1 if index.dtype.kind in "iuf" else len(index)
    return index.to_flat_index().append(pd.RangeIndex(start, start + n_new, name=index.name))


def _to_polars(result: pd.DataFrame, source: Table) -> Any:
    computed = {source.names.get(name) for name in (*source.coordinates, "score")}
    computed |= {"track", "filled", "margin", "detection"}
    kept = {k: v for k, v in (source.polars_schema or {}).items() if k not in computed}
    return import_extra("polars", "polars").from_pandas(result, schema_overrides=kept)
