"""Whether the ranking is an answer, and the sentence that says why."""

from collections.abc import Sequence
from typing import NamedTuple

from rootward.causal.evidence import describe, listed, shortened
from rootward.causal.ranking import Inquiry
from rootward.causal.suspects import Suspect
from rootward.verdict import Status

OUTCOME_P_VALUE = 0.01
LEAST_SIZE = 1.5
"""A cause that the KS test can't vouch for must have moved by about 3.5 spreads throughout."""
LEAST_WEIGHT = 1.0
LEAST_LEAD = 1.05
"""The first suspect's weight over the second's."""


class Judgement(NamedTuple):
    status: Status
    reason: str


def judge(inquiry: Inquiry, suspects: Sequence[Suspect]) -> Judgement:
    """Also settles the roles that depend on the answer."""
    doubt = _doubt(inquiry, suspects)
    if doubt:
        return Judgement("inconclusive", doubt)
    first, *others = suspects
    first.role = "cause"
    for suspect in others:
        if suspect.role == "suspect" and suspect.off_path and not suspect.path:
            suspect.role = "bystander"
    reason = f"{shortened(first.service)} is the likely cause: {describe(inquiry, first)}"
    if further := [suspect.service for suspect in others if suspect.proven]:
        reason += f"; {listed(further)} also played a part"
    return Judgement("found", reason + ".")


def _doubt(inquiry: Inquiry, suspects: Sequence[Suspect]) -> str | None:
    if not _outcome_changed(inquiry):
        name = shortened(inquiry.series[inquiry.outcome].name)
        return f"{name} is not clearly different from its normal, so there is nothing to explain."
    if not suspects:
        return "The outcome changed, but no other series did; the cause may not be measured."
    first = suspects[0]
    if first.proven:
        return None
    if not _is_clear(inquiry, first):
        return "The outcome changed, but nothing else clearly changed with it."
    if inquiry.kin[first.series[0]]:
        return f"The change shows mainly in {shortened(first.service)} itself, with no sign of why."
    rivals = [rival.service for rival in suspects if rival.weight * LEAST_LEAD > first.weight]
    if len(rivals) > 1:
        return f"{listed(rivals)} changed about equally, and the metrics can't tell which is first."
    return None


def _outcome_changed(inquiry: Inquiry) -> bool:
    seen, outcome = inquiry.screened.departures, inquiry.outcome
    rare_rows = seen.rare[outcome] * len(inquiry.split.incident)
    return bool(
        seen.outlying[outcome] >= 0.1
        or (seen.rare[outcome] >= 0.25 and rare_rows >= 2)
        or seen.p_value[outcome] < OUTCOME_P_VALUE
    )


def _is_clear(inquiry: Inquiry, suspect: Suspect) -> bool:
    screened, lead = inquiry.screened, suspect.series[0]
    far = screened.shifted[lead] and screened.departures.plain_size[lead] >= LEAST_SIZE
    sure = screened.discovered[lead] or inquiry.silent[lead]
    return bool(far or sure) and suspect.weight >= LEAST_WEIGHT
