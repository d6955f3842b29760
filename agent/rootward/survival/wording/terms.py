"""What to call the units, their failure and their covariates, going by the words in names."""

import re
from typing import NamedTuple

from rootward.survival.result import RootCauseGraph, Terms
from rootward.topology.kinds import row_of
from rootward.topology.words import of_metric

_IN_USE = " in use"
_EXCLUDED = re.compile(r"""![=~]\s*("[^"]*"|'[^']*')""")
_NO_NOUNS = {"name", "id", "uid", "uuid", "serial", "number"}


class Verb(NamedTuple):
    """For several units."""

    present: str
    past: str

    @property
    def possible(self) -> str:
        return f"may {self.present.replace('are ', 'be ')}"


_VERBS = {
    "oom oomkilled": Verb("run out of memory", "ran out of memory"),
    "restart restarts restarted": Verb("restart", "restarted"),
    "crash crashes crashed": Verb("crash", "crashed"),
    "evicted eviction evictions": Verb("are evicted", "were evicted"),
}


def verb(terms: Terms) -> Verb:
    words = set(of_metric(_EXCLUDED.sub("", terms.event)))
    named = (verb for signs, verb in _VERBS.items() if words.intersection(signs.split()))
    return next(named, Verb("fail", "failed"))


def noun_of(label: str) -> str:
    """What a label names.

    >>> noun_of("k8s_pod_name"), noun_of("serial_number")
    ('pod', 'unit')
    """
    return next((word for word in of_metric(label)[::-1] if word not in _NO_NOUNS), "unit")


def plural(noun: str) -> str:
    """
    >>> [plural(noun) for noun in ("GPU", "switch", "battery", "relay", "process", "disks")]
    ['GPUs', 'switches', 'batteries', 'relays', 'processes', 'disks']
    """
    if noun.endswith(("ss", "us", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return f"{noun[:-1]}ies"
    return noun if noun.endswith("s") else f"{noun}s"


def counted(terms: Terms, count: int) -> str:
    return f"{count:,} {terms.unit if count == 1 else plural(terms.unit)}"


def resource(graph: RootCauseGraph, name: str) -> str | None:
    """What a covariate measures the use of, if no other in the graph measures it too."""
    used = _resource(name)
    return used if [_resource(other) for other in graph.variables].count(used) == 1 else None


def title(graph: RootCauseGraph, name: str) -> str:
    return used + _IN_USE if (used := resource(graph, name)) else name


def _resource(name: str) -> str | None:
    if not ((row := row_of(name)) and row.title.endswith(_IN_USE)):
        return None
    used = row.title.removesuffix(_IN_USE)
    return used if used[:2].isupper() else used.lower()
