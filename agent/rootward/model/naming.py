"""Which service and pod a series belongs to, and how it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rootward.model.calls import call_of
from rootward.model.selector import Selector
from rootward.model.series import NAME, Kind, Labels, MetricType, Series, plain_name

SERVICE_LABELS = (
    "service",
    "service_name",
    "app",
    "app_kubernetes_io_name",
    "deployment",
    "k8s_deployment_name",
    "pod",
    "k8s_pod_name",
    "container",
    "job",
    "host",
)
POD_LABELS = (
    "pod",
    "pod_name",
    "k8s_pod_name",
    "kubernetes_pod_name",
    "instance",
    "service_instance_id",
    "host",
    "host_name",
)

_POD_NAME_LABELS = POD_LABELS[:4]
# What a Deployment, DaemonSet or StatefulSet appends. Generated parts have no vowels.
_POD_SUFFIX = re.compile(r"(-[^\Waeiouy_]{6,10})?-[^\Waeiouy_]{5}$|-\d+$")
_LABELLED = re.compile(r"([^{}]*)\{(.*)\}", re.DOTALL)
_PAIR = re.compile(r'"?([^\s=,"]+)"?\s*=\s*"((?:\\.|[^"\\])*)"', re.DOTALL)


def written(labels: Labels) -> str:
    """`name{label="value"}`, with the labels in order and without internal ones."""
    pairs = ",".join(
        f'{key}="{_escaped(value)}"' for key, value in sorted(labels.items()) if key[:2] != "__"
    )
    name = labels.get(NAME, "")
    return f"{name}{{{pairs}}}" if pairs else name


def _escaped(value: str) -> str:
    return value.replace("\\", "\\\\").replace('"', '\\"')


def labels_of(column: str) -> dict[str, str] | None:
    """The inverse of `written`; None for a name that is not in that form."""
    found = _LABELLED.fullmatch(column)
    if not found or _PAIR.sub("", found[2]).strip(", "):
        return None
    labels = {plain_name(k): re.sub(r"\\(.)", r"\1", v) for k, v in _PAIR.findall(found[2])}
    return {**labels, NAME: plain_name(found[1].strip() or labels.get(NAME, ""))}


@dataclass(frozen=True)
class Naming:
    service_labels: Sequence[str] = SERVICE_LABELS
    pod_labels: Sequence[str] = POD_LABELS
    kinds: Sequence[tuple[Selector, Kind]] = ()
    scope_label: str | None = None

    def scope_of(self, labels: Labels) -> str | None:
        return labels.get(self.scope_label) if self.scope_label else None

    def labelled(self, labels: Labels, metric_type: MetricType = MetricType.GAUGE) -> Series:
        name = written(labels)
        service_label = next((key for key in self.service_labels if key in labels), None)
        service = labels[service_label] if service_label else labels[NAME] or name
        pod_labels = [key for key in self.pod_labels if key in labels]
        pods = [labels[key] for key in pod_labels if key != service_label]
        if call := call_of(labels):
            # Whatever exports it, the series is about the callee, and about none of its pods.
            service, pods, pod_labels = call[1], [], []
        elif service_label in _POD_NAME_LABELS:
            service, pods = _POD_SUFFIX.sub("", service), [service]
        own = {
            k: v
            for k, v in labels.items()
            if k not in (service_label, self.scope_label, *pod_labels)
        }
        return Series(
            name=name,
            service=service,
            metric=written(own) or name,
            labels=labels,
            pod=pods[0] if pods else None,
            kind=next((kind for selector, kind in self.kinds if selector.matches(labels)), None),
            scope=self.scope_of(labels),
            metric_type=metric_type,
        )

    def column(self, name: str) -> Series:
        """The series in a table's column: `service/metric`, `metric{labels}` or a bare name."""
        if labels := labels_of(name):
            return self.labelled(labels)
        service, _, metric = name.partition("/")
        if service and metric:
            return Series(name, service, metric)
        return Series(name, name, name)
