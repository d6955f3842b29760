"""Several scopes, each with an incident of its own."""

import json

from tests.support.streams import LATENCY_SLO, slow_database

SETTINGS = {"slos": [LATENCY_SLO], "scope_label": "namespace"}
CULPRITS = {f"team-{n}": ("db", "cache", "search")[n % 3] for n in range(12)}
ROWS, ONSET, MID_INCIDENT, RECOVERY = 230, 160, 175, 190
_SERIES = 7


def rows(culprits=CULPRITS):
    """The records of each scrape."""
    scrapes = [[] for _ in range(ROWS)]
    for seed, (scope, culprit) in enumerate(culprits.items()):
        records = slow_database(ROWS, range(ONSET, RECOVERY), seed=seed, culprit=culprit)
        for at, record in enumerate(map(json.loads, records)):
            record["labels"]["namespace"] = scope
            scrapes[at // _SERIES].append(json.dumps(record).encode())
    return scrapes


def flat(scrapes):
    return [record for scrape in scrapes for record in scrape]
