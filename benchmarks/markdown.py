"""Figures as the cells of a Markdown table."""

import math
from collections.abc import Iterable


def cells(shares: Iterable[float]) -> str:
    return " | ".join("-" if math.isnan(share) else f"{share:.2f}" for share in shares)
