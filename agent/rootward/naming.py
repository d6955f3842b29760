"""Which service and pod a series belongs to, and how it is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rootward.selector import Selector
from rootward.series import NAME, Kind, Labels, Meaning, Series, plain_name

SERVICE_LABELS = (
    "service",
    "service_name",
    "app",
    "app_kubernetes_io_name",
    "deployment",
    "k8s_deployment_name",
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

_LABELLED = re.compile(r"([^{}]*)\{(.*)\}", re.DOTALL)
_PAIR = re.compile(r'"?([^\s=,"]+)"?\s*=\s*"((?:\\.|[^"\\])*)"', re.DOTALL)


def written(labels: Labels) -> str:
    """`name{label="value"}`, with the labels in order."""
    pairs = ",".join(
        f'{key}="{_escaped(value)}"' for key, value in sorted(labels.items()) if key != NAME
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

    def labelled(self, labels: Labels, meaning: Meaning = Meaning.GAUGE) -> Series:
        name = written(labels)
        service_label = next((key for key in self.service_labels if key in labels), None)
        pod_labels = [key for key in self.pod_labels if key in labels and key != service_label]
        own = {k: v for k, v in labels.items() if k != service_label and k not in pod_labels}
        return Series(
            name=name,
            service=labels[service_label] if service_label else labels[NAME] or name,
            metric=written(own) or name,
            labels=labels,
            pod=labels[pod_labels[0]] if pod_labels else None,
            kind=next((kind for selector, kind in self.kinds if selector.matches(labels)), None),
            meaning=meaning,
        )

    def column(self, name: str) -> Series:
        """The series in a table's column: `service/metric`, `metric{labels}` or a bare name."""
        if labels := labels_of(name):
            return self.labelled(labels)
        service, _, metric = name.partition("/")
        if service and metric:
            return Series(name, service, metric)
        return Series(name, name, name)
