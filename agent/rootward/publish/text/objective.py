"""What the SLO asks, and how fast the incident spends its budget."""

from rootward.model.units import in_unit, percent, quantity
from rootward.model.verdict import Verdict
from rootward.publish.text.course import is_over

_EXACT = 9
"""Digits. A limit is given as it was configured."""


def asked(verdict: Verdict) -> str | None:
    objective, outcome = verdict.objective, verdict.outcome
    if objective is None or outcome is None:
        return None
    if objective.percent is not None:
        share = f"{objective.percent:.12g}% of requests"
        if objective.under is None:
            return f"{share} succeed"
        return f"{share} take at most {in_unit(objective.under, objective.histogram or '', _EXACT)}"
    bounds = {"at least": objective.below, "at most": objective.above}
    limits = [f"{k} {quantity(v, outcome, _EXACT)}" for k, v in bounds.items() if v is not None]
    return " and ".join(limits) or "no worse than its own past"


def limits(verdict: Verdict) -> dict[float, str]:
    """The outcome's values past which the SLO is not met, each with its name."""
    objective, outcome = verdict.objective, verdict.outcome
    if objective is None or outcome is None:
        return {}
    if objective.budget is not None:
        return {objective.budget: f"error budget, {percent(objective.budget, _EXACT - 3)}"}
    bounds = (bound for bound in (objective.above, objective.below) if bound is not None)
    return {bound: f"SLO limit, {quantity(bound, outcome, _EXACT)}" for bound in bounds}


def burn(verdict: Verdict) -> str | None:
    """At the outcome's typical value in the incident."""
    budget = verdict.objective and verdict.objective.budget
    if not (budget and verdict.outcome and verdict.outcome.after):
        return None
    rate = verdict.outcome.after / budget
    verb = "burned" if is_over(verdict) else "is burning"
    return f"the error budget {verb} at {rate:,.{int(rate < 10)}f} times the rate allowed"
