"""The rows in which series begin and end."""

from collections.abc import Sequence

import numpy as np

from rootward.baseline.window import Window, in_chunks


def spans_of(window: Window, positions: Sequence[int]) -> dict[int, tuple[int, int]]:
    """The first and last row with a value, for those of the series that have any."""
    found: dict[int, tuple[int, int]] = {}
    for some in in_chunks(np.array(positions, np.intp)):
        seen = ~np.isnan(window.read(some))
        some, seen = some[seen.any(axis=1)], seen[seen.any(axis=1)]
        first, last = seen.argmax(axis=1), seen.shape[1] - 1 - seen[:, ::-1].argmax(axis=1)
        found.update(
            zip(some.tolist(), zip(first.tolist(), last.tolist(), strict=True), strict=True)
        )
    return found
