"""Columns of numbers to lines of text and back, and our notes in other formats' comments."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InvalidInputError
from .files import quoted
from .schema import VERSION, Document, check_version, parse_json

NOTE = "assocopt:"
_NOTE_WIDTH = 68  # other programs read lines into short buffers
_BLOCK_ROWS = 1 << 16


def whole_if_possible(values: NDArray[Any]) -> NDArray[Any]:
    """Floats as integers, if that changes none."""
    whole = (values == np.trunc(values)) & (abs(values) < 2.0**53)
    return values.astype(np.int64) if whole.all() else values


def format_rows(template: str, *columns: NDArray[Any]) -> Iterator[str]:
    """Fill a %-template once per row. Yields blocks of text, so that memory stays bounded."""
    for start in range(0, len(columns[0]), _BLOCK_ROWS):
        block = [column[start : start + _BLOCK_ROWS].tolist() for column in columns]
        yield "".join(map(template.__mod__, zip(*block, strict=True)))


def parse_rows(
    lines: Sequence[str], numbers: Sequence[int] | NDArray[Any], dtype: np.dtype[Any], form: str
) -> NDArray[Any]:
    """Parse lines of fields into records, or name the first line that is not of this form."""
    if not lines:
        return np.empty(0, dtype)
    try:
        return np.loadtxt(lines, dtype, comments=None, ndmin=1)
    except ValueError:
        if len(lines) == 1:
            raise InvalidInputError(
                f"line {numbers[0]} should be '{form}', but is {quoted(lines[0])}"
            ) from None
    halves = slice(len(lines) // 2), slice(len(lines) // 2, None)
    return np.concatenate([parse_rows(lines[h], numbers[h], dtype, form) for h in halves])


def format_notes(notes: Document, comment: str) -> Iterator[str]:
    """Comment lines that hold, as JSON, what a format has no place for."""
    text = json.dumps({"version": VERSION} | notes, separators=(",", ":")).replace(" ", r"\u0020")
    for start in range(0, len(text), _NOTE_WIDTH):
        yield f"{comment} {NOTE} {text[start : start + _NOTE_WIDTH]}\n"


def parse_notes(comments: Iterable[str]) -> Document:
    """The notes among a file's comment lines. They are empty if another program wrote it."""
    words = (comment[1:].split() for comment in comments)
    text = "".join(line[1] for line in words if len(line) == 2 and line[0] == NOTE)
    if not text:
        return {}
    try:
        notes = parse_json(text)
    except InvalidInputError:
        raise InvalidInputError(f"the '{NOTE}' comments are damaged or cut short") from None
    check_version(notes)
    return notes
