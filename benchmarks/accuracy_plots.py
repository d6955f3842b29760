"""Draws the comparison and the calibration of `benchmarks.accuracy`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.trust import Bin

COLOURS = ("#0072b2", "#e69f00", "#f0cf8a", "#666666", "#999999", "#cccccc")


def plot_top1(scores: Mapping[str, np.ndarray], methods: Sequence[str], path: Path) -> None:
    """`scores` holds `[method, figure]` for each set, with top-1 as the first figure."""
    heights = np.array([row[:, 0] for row in scores.values()])
    heights = np.vstack([heights, heights.mean(axis=0)])
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    axes = figure.subplots()
    places, width = np.arange(len(heights)), 0.85 / len(methods)
    for i, (method, colour) in enumerate(zip(methods, COLOURS, strict=False)):
        offset = (i - (len(methods) - 1) / 2) * width
        bars = axes.bar(places + offset, heights[:, i], width, label=method, color=colour)
        labels = [f"{height:.2f}".removeprefix("0") for height in heights[:, i]]
        axes.bar_label(bars, labels, fontsize=7, padding=2, rotation=90 * (len(methods) > 2))
    axes.set_xticks(places, [*(name.replace("_", "\n") for name in scores), "mean"], fontsize=9)
    axes.set(ylabel="True cause ranked first", ylim=(0, 1.1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=len(methods), frameon=False)
    figure.savefig(path, dpi=110)


def plot_calibration(bins: Sequence[Bin], path: Path) -> None:
    figure = Figure(figsize=(4.8, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.fill_between([0, 1], [-0.1, 0.9], [0.1, 1.1], color="#eeeeee", label="Within 0.1")
    axes.plot([0, 1], [0, 1], color="#999999", linewidth=1, label="Exact")
    points = [(one.confidence, one.right) for one in bins]
    axes.plot(*zip(*points, strict=True), "o-", color=COLOURS[0], label="Rootward", clip_on=False)
    for one, point in zip(bins, points, strict=True):
        label = f"{one.cases} cases"
        axes.annotate(label, point, (4, 8), textcoords="offset points", ha="right", fontsize=8)
    axes.set(xlabel="Mean confidence", ylabel="True cause ranked first", xlim=(0, 1), ylim=(0, 1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(path, dpi=110)
