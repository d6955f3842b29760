"""What `rootward.analyze` says of labelled cases."""

import logging
import math
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from unittest.mock import patch

import rootward
from benchmarks.cases import Case
from benchmarks.peers import Ranker
from rootward.diagnose.weights import Weights
from rootward.model.verdict import AT_OR_BEHIND, Diagnosis, Verdict

log = logging.getLogger(__name__)


def analyze(case: Case, **options: object) -> Verdict:
    return rootward.analyze(case.table, case.outcome, **{"incident_start": case.start, **options})


def services(diagnosis: Diagnosis | Verdict) -> list[str]:
    return [entry.service for entry in diagnosis.ranking]


def ours(**options: object) -> Ranker:
    return lambda case: services(analyze(case, **options))


def ranking_by(weights: Weights) -> AbstractContextManager[object]:
    """Within it, every analysis uses these in place of the shipped weights."""
    return patch("rootward.diagnose.weights.shipped", lambda: weights)


@dataclass(frozen=True)
class Answer:
    """The defaults are those of a miss."""

    rank: float = math.inf
    """Of the best-ranked true cause."""
    is_found: bool = False
    says_why: bool = False
    """It is `found`, with a finding other than `at_or_behind`."""
    confidence: float | None = None
    seconds: float = 0
    has_failed: bool = False


def answers_to(cases: Sequence[Case], **options: object) -> list[Answer]:
    return [answer_to(case, **options) for case in cases]


def answer_to(case: Case, **options: object) -> Answer:
    began = time.process_time()
    try:
        verdict = analyze(case, **options)
    except Exception:
        log.exception("The analysis of %s failed, which counts as a miss.", case.name)
        return Answer(seconds=time.process_time() - began, has_failed=True)
    is_found = verdict.status == "found"
    return Answer(
        rank=case.rank_of_root(services(verdict)),
        is_found=is_found,
        says_why=is_found and verdict.ranking[0].finding != AT_OR_BEHIND,
        confidence=verdict.confidence,
        seconds=time.process_time() - began,
    )
