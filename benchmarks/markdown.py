"""Figures as Markdown tables."""

import math
from collections.abc import Iterable, Mapping, Sequence


def cells(shares: Iterable[float]) -> str:
    return " | ".join("-" if math.isnan(share) else f"{share:.2f}" for share in shares)


def both(scores: Sequence[float]) -> str:
    """Top-1 and top-3 in one cell."""
    return f"{scores[0]:.2f} / {scores[1]:.2f}"


def print_table(title: str, columns: Sequence[str], rows: Mapping[str, Sequence[str]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, row in rows.items():
        print(f"| {name} | {' | '.join(row)} |", flush=True)
