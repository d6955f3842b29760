"""Which labels give a series' pod, node and version, and which say what it measures."""

from collections.abc import Callable, Collection, Iterable
from operator import itemgetter

from msgspec import Struct

from rootward.model.naming import POD_NAME_LABELS, Naming, written
from rootward.model.series import NAME, Labels, Origin
from rootward.topology import target
from rootward.topology.catalogue import Exporter, Rule, catalogue


class View(Struct, frozen=True, gc=False, cache_hash=True):
    """How a subject was found, as far as that changes the meaning of the other labels."""

    rule: Rule
    foreign: frozenset[str] | None
    reporter: str | None
    """The label that names who reports."""
    callee: str | None
    is_given: bool
    is_node: bool
    has_pods: bool


class Layout:
    """For the series of one metric that have the same label names. It holds names, not values."""

    def __init__(
        self, keys: Collection[str], view: View, exporter: Exporter | None, naming: Naming
    ) -> None:
        rule, known, raw = view.rule, catalogue(), {key: key for key in keys}
        shown, own = target.unshadowed(raw), target.own_labels(raw, view.foreign)

        def label(listed: Iterable[str] | None, usual: Iterable[str]) -> str | None:
            among = own if listed is None and not view.is_node else shown
            return next(
                (among[k] for k in (usual if listed is None else listed) if k in among), None
            )

        is_stated = view.reporter in rule.about and view.reporter in shown
        reporter = (raw if view.is_given else shown if is_stated else own).get(view.reporter or "")
        self.named_by = shown[view.callee] if view.callee else reporter
        self.conditions = [shown[key] for key in rule.when if key in shown]
        self.is_outbound = view.callee is not None
        """The caller reports it, so the pod, node and zone are the caller's."""

        is_pod = view.reporter in POD_NAME_LABELS and rule.pod is None
        pod = (
            reporter if is_pod else label(rule.pod, (k for k in naming.pod_labels if k != reporter))
        )
        self.pod = pod if view.has_pods else None
        self.node, self.zone = label(rule.node, known.node), label(None, known.zone)
        self.node_address = label(rule.node_address, ()) if self.node or view.is_node else None
        is_versioned = not (view.is_node or self.is_outbound)
        self.version = label(rule.version, known.version) if is_versioned else None

        hidden = _hidden(raw, view, exporter, naming, self.named_by)
        self._shown = tuple(key for key in keys if key not in hidden or key == NAME)
        has_process = self.version or not raw.keys().isdisjoint(naming.pod_labels)
        process = sorted({*keys} - {*self._shown} | {*filter(None, [self.version])})
        self.process = tuple(process) if has_process else ()
        self._values: Callable[[Labels], object] = itemgetter(*self._shown)
        self._metrics: dict[object, str] = {}

    def metric(self, labels: Labels) -> str:
        if (metric := self._metrics.get(values := self._values(labels))) is None:
            metric = self._metrics[values] = written({key: labels[key] for key in self._shown})
        return metric

    def origin(self, labels: Labels) -> Origin:
        get = labels.get
        zone = get(self.zone or "")
        # A DNS server's `zone` is a domain, which ends in a dot.
        return Origin(
            get(self.pod or ""), get(self.node or ""), None if zone and zone[-1] == "." else zone
        )


def _hidden(
    keys: Labels, view: View, exporter: Exporter | None, naming: Naming, named_by: str | None
) -> set[str | None]:
    """The labels that say whose series it is. Of an unknown metric only a few are sure to."""
    rule, known = view.rule, catalogue()
    whose = {*naming.pod_labels}
    if exporter and (rule in exporter.subjects or not exporter.subjects):
        whose.update(known.incidental, known.namespace, known.node, known.version, ["job"])
        whose.update(rule.callee or rule.about, rule.peer_namespace)
        # The caller's name tells a callee's series apart.
        whose.update(target.TARGET_NAMES - {view.callee and view.reporter})
        whose.update(rule.node_address, rule.pod or (), rule.namespace or (), rule.version or ())
        incidental = exporter.incidental
    else:
        incidental = []
    hidden: set[str | None] = {key for key in keys if key.removeprefix(target.EXPORTED) in whose}
    # A workload has several ConfigMaps or volumes.
    attachments = (key for key, role in rule.about.items() if role == "attachment")
    kept = {*rule.keeps, *(key for key in attachments if key == view.reporter)}
    return hidden.union(incidental, view.foreign or (), [named_by, naming.scope_label]) - kept
