"""The phrases that only a page has room for."""

from rootward.model.units import percent
from rootward.model.verdict import Evidence


def factor(evidence: Evidence) -> str:
    """A multiple or a percentage; empty where a ratio would mean nothing."""
    before, after = evidence.before, evidence.after
    if before is None or after is None or before <= 0 or after < 0:
        return ""
    ratio = after / before
    if not 0.005 < abs(ratio - 1) < 1e6:
        return ""
    if ratio < 2:
        change = abs(ratio - 1)
        return ("+" if ratio > 1 else "-") + percent(change, 1 + (change >= 0.095))
    return f"{ratio:,.{int(ratio < 10)}f}\N{MULTIPLICATION SIGN}"
