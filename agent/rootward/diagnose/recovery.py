"""When an outcome came back, which can be long before its alert ends."""

import numpy as np

from rootward.detect.burn_rate import RULES
from rootward.model.arrays import Floats, Mask
from rootward.model.verdict import Verdict

_SLOWEST_PAGING_BURN = min(rule.factor for rule in RULES)


def recovered_at(times: Floats, outcome: Floats, verdict: Verdict) -> float | None:
    """The first row after the last bad one. None unless two good rows have followed."""
    if verdict.onset is None:
        return None
    seen = (times >= verdict.onset) & ~np.isnan(outcome)
    is_bad = _is_bad(outcome[seen], verdict)
    # A lone bad row in the aftermath is noise, unless the whole outage was one.
    lasting = np.flatnonzero(is_bad[1:] & is_bad[:-1]) + 1
    bad = lasting if len(lasting) else np.flatnonzero(is_bad)
    if not len(bad) or bad[-1] + 2 >= len(is_bad) or is_bad[-1]:
        return None
    return float(times[seen][bad[-1] + 1])


def _is_bad(values: Floats, verdict: Verdict) -> Mask:
    """Past the SLO's limit, or nearer the incident's level than the normal one."""
    is_bad = np.zeros(len(values), bool)
    outcome, objective = verdict.outcome, verdict.objective
    if outcome and outcome.after is not None:
        before = outcome.before or 0
        is_bad |= np.sign(outcome.after - before) * (values - (before + outcome.after) / 2) > 0
    if objective and objective.budget is not None:
        is_bad |= values >= _SLOWEST_PAGING_BURN * objective.budget
    if objective and objective.above is not None:
        is_bad |= values > objective.above
    if objective and objective.below is not None:
        is_bad |= values < objective.below
    return is_bad
