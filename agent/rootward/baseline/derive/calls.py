"""The call graph that service-graph metrics imply."""

from collections.abc import Sequence

from rootward.model.naming import call_of
from rootward.model.series import Series


def calls_in(series: Sequence[Series]) -> list[tuple[str, str]]:
    return sorted({call for one in series if (call := call_of(one.labels)) and call[0] != call[1]})
