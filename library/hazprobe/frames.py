"""Data frames for users. pandas is loaded only when one is asked for, since it is slow to load."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame


def frame_of(table: Mapping[str, Sequence[Any]] | Sequence[Mapping[str, Any]]) -> "DataFrame":
    """Return a frame of these columns, or of these rows."""
    import pandas

    return pandas.DataFrame(table)
