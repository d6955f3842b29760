"""Draws the sweeps of `benchmarks.paper`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

STYLES = {
    "auto": {"color": "#0072b2", "marker": "o", "linewidth": 2.2},
    "crrc": {"color": "#e69f00", "marker": "s", "linestyle": "--", "markersize": 4},
    "crrc-paper": {"color": "#777777", "marker": "^", "linestyle": ":"},
}


def plot_sweeps(
    results: Mapping[str, Mapping[float, Mapping[str, np.ndarray]]], path: Path
) -> None:
    """`results` holds precision and recall by sweep, value and method."""
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    grid = figure.subplots(2, len(results), sharex="col", sharey=True)
    for row, measure in enumerate(("Precision", "Recall")):
        grid[row, 0].set(ylabel=measure, ylim=(-0.03, 1.05))
        for axes, (sweep, points) in zip(grid[row], results.items(), strict=True):
            for method, style in STYLES.items():
                heights = [scores[method][row] for scores in points.values()]
                axes.plot(list(map(str, points)), heights, label=method, **style)
            axes.set_xlabel(sweep if row else "")
            axes.grid(axis="y", alpha=0.3)
            axes.spines[["top", "right"]].set_visible(False)
    handles, labels = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=len(labels), frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
