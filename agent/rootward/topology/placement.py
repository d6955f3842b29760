"""On which node, and in which zone, each series was measured."""

from collections.abc import Iterable

from rootward.model.series import Series


def reporter_of(series: Series) -> str:
    """The service whose pod measures it, which for an outbound call is the caller."""
    return series.caller if series.caller and series.pod is None else series.service


class Placement:
    def __init__(self, series: Iterable[Series]) -> None:
        """One series that gives a pod's node, or a node's zone, places all the others."""
        self._nodes: dict[tuple[str, str], str] = {}
        self._zones: dict[str, str] = {}
        self.is_known = False
        for one in series:
            origin = one.origin
            node = one.service if one.is_node else origin.node
            if node or origin.zone:
                self.is_known = True
            if node and origin.pod and not one.is_node:
                self._nodes[reporter_of(one), origin.pod] = node
            if node and origin.zone:
                self._zones[node] = origin.zone

    def node_of(self, series: Series) -> str | None:
        if series.is_node:
            return series.service
        return series.origin.node or self._nodes.get((reporter_of(series), series.origin.pod or ""))

    def zone_of(self, series: Series) -> str | None:
        return series.origin.zone or self._zones.get(self.node_of(series) or "")
