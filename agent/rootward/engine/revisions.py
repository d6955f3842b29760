"""When a later analysis of an incident is worth a new revision of its verdict."""

from rootward.model.verdict import Diagnosis

CLEARLY_BETTER = 2.0
"""The odds by which another entry must beat the one that on-call is already looking at."""


def is_news(last: Diagnosis, latest: Diagnosis) -> bool:
    """Drifting figures alone are not."""
    return _answer(last) != _answer(latest)


def stands(last: Diagnosis, latest: Diagnosis) -> bool:
    """Whether `latest` would change the answer with no clearly better evidence.

    A `found` always has such evidence, since its confidence leaves little for any rival.
    """
    if latest.status == "found" or not (last.ranking and latest.ranking):
        return False
    first, rival = last.ranking[0], latest.ranking[0]
    entity = first.kind, first.service
    if last.status != "found" and (rival.kind, rival.service) == entity:
        return False
    score = next((one.score for one in latest.ranking if (one.kind, one.service) == entity), 0)
    return rival.score < CLEARLY_BETTER * score


def _answer(diagnosis: Diagnosis) -> object:
    """What on-call would act on."""
    first = [(one.kind, one.service, one.pod) for one in diagnosis.ranking[:1]]
    causes = {
        (one.kind, one.service): (one.finding, one.slice)
        for one in diagnosis.ranking
        if one.role == "cause"
    }
    return diagnosis.status, first, causes
