"""Draws the comparison of `benchmarks.accuracy`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#e69f00", "#f0cf8a", "#999999", "#cccccc")


def plot_top1(scores: Mapping[str, np.ndarray], methods: Sequence[str], path: Path) -> None:
    """`scores` holds `[method, figure]` for each set, with top-1 as the first figure."""
    heights = np.array([row[:, 0] for row in scores.values()])
    heights = np.vstack([heights, heights.mean(axis=0)])
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    axes = figure.subplots()
    places, width = np.arange(len(heights)), 0.85 / len(methods)
    for i, (method, colour) in enumerate(zip(methods, COLOURS, strict=False)):
        offset = (i - (len(methods) - 1) / 2) * width
        bars = axes.bar(places + offset, heights[:, i], width, label=method, color=colour)
        axes.bar_label(bars, fmt=lambda height: f"{height:.2f}".removeprefix("0"), fontsize=7)
    axes.set_xticks(places, [*scores, "mean"], fontsize=9)
    axes.set(ylabel="True cause ranked first", ylim=(0, 1.08))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(methods), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
