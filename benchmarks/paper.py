"""The CRRC paper's experiments on generated systems, and what each ingredient earns.

python -m benchmarks.paper [graphs] [sweeps] [ablation] [ancestors] [--cases N] [--plots FOLDER]
"""

import argparse
import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import get_args
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import rootward
from benchmarks.generators.experiments import (
    Experiment,
    loud_bystanders,
    mechanism_change,
    supply_chain_change,
)
from benchmarks.generators.graphs import erdos_renyi, scale_free
from benchmarks.markdown import cells
from benchmarks.paper_plots import plot_sweeps
from rootward.model.methods import AncestorStep

Generator = Callable[[int], Experiment]

FIRST_SEED = 1000
"""The method's constants were chosen on lower seeds."""
METHODS = {
    "auto": {},
    "crrc": {"method": "crrc"},
    "crrc-paper": {"method": "crrc-paper", "ancestors": "regression"},
}
SWEEP_NODES = 40

SYSTEMS: dict[str, Generator] = {
    **{
        f"{name} {nodes}": partial(mechanism_change, nodes=nodes, graph=graph)
        for name, graph in (("ER", erdos_renyi), ("Scale-free", scale_free))
        for nodes in (20, 40, 60, 80, 100)
    },
    "Supply chain": supply_chain_change,
    **{f"Bystanders {nodes}": partial(loud_bystanders, nodes=nodes) for nodes in (30, 100)},
}

SWEEPS = {
    "Nonlinearity": {x: {"nonlinearity": x} for x in (0, 0.1, 0.3, 1, 3)},
    "Hidden confounders": {x: {"confounders": x} for x in (0, 2, 4, 8, 16)},
    "Neighbours per node": {x: {"graph": partial(erdos_renyi, degree=x)} for x in (1, 2, 4, 6, 8)},
    "Incident rows": {x: {"incident_rows": x} for x in (20, 50, 100, 500, 2000)},
}

WITHOUT = {
    "whitening": ("periods.informative_lags", lambda *_: np.arange(0)),
    "repair": ("repair.Repair.run", lambda _: None),
    "looking ahead in repair": ("repair.LOOKAHEAD", 0),
    "the penalty for a change": ("likelihood.MOST_CHANGE_PENALTY", 0),
    "the noise's shape in repair": ("likelihood.HISTOGRAM_NOISE", np.inf),
    "the preference for few neighbours": ("order.NEIGHBOUR_COST", 0),
    "weak links": ("crrc.add_weak_links", lambda *_: False),
    "filling gaps from other series": ("gaps.refine", lambda *_: None),
}


def measure(generate: Generator, cases: int, **options: str) -> np.ndarray:
    """Mean precision and recall of the role `cause`, top-1, and CPU seconds."""
    seeds = range(FIRST_SEED, FIRST_SEED + cases)
    return np.mean([_score(generate(seed), options) for seed in seeds], axis=0)


def graphs(cases: int) -> None:
    _header("System: precision / recall / top-1", [*METHODS, "CPU seconds, auto"])
    for name, generate in SYSTEMS.items():
        scores = [measure(generate, cases, **options) for options in METHODS.values()]
        print(f"| {name} | {_ratios(scores, 3)} | {cells(scores[0][3:])} |", flush=True)


def sweeps(cases: int, plots: Path | None) -> None:
    _header("Sweep: precision / recall / top-1", METHODS)
    results: dict[str, dict[float, dict[str, np.ndarray]]] = {name: {} for name in SWEEPS}
    for name, settings in SWEEPS.items():
        for value, setting in settings.items():
            generate = partial(mechanism_change, nodes=SWEEP_NODES, **setting)
            scores = {method: measure(generate, cases, **METHODS[method]) for method in METHODS}
            results[name][value] = scores
            print(f"| {name}, {value} | {_ratios(scores.values(), 3)} |", flush=True)
    if plots:
        plot_sweeps(results, plots / "crrc-sweeps.png")


def ablation(cases: int) -> None:
    systems = {name: SYSTEMS[name] for name in ("ER 100", "Scale-free 100", "Bystanders 100")}
    systems["ER 20, 2% gaps"] = lambda seed: _with_gaps(SYSTEMS["ER 20"](seed), seed, 0.02)
    removals = {"All of it": nullcontext()}
    for name, (target, stand_in) in WITHOUT.items():
        removals[f"Without {name}"] = patch(f"rootward.crrc.{target}", stand_in)
    _header("crrc: precision / recall", systems)
    for name, removal in removals.items():
        with removal:
            scores = [measure(generate, cases, method="crrc") for generate in systems.values()]
        print(f"| {name} | {_ratios(scores, 2)} |", flush=True)


def ancestors(cases: int) -> None:
    """On small systems, because LiNGAM takes seconds a case at 100 nodes."""
    names = ("ER 20", "Scale-free 20", "Bystanders 30")
    _header("Ancestor step: precision / recall", names)
    for step in get_args(AncestorStep):
        scores = [measure(SYSTEMS[name], cases, method="crrc", ancestors=step) for name in names]
        print(f"| {step} | {_ratios(scores, 2)} |", flush=True)


def _score(case: Experiment, options: dict[str, str]) -> tuple[float, float, bool, float]:
    window = case.window
    names = [series.name for series in window.series]
    table = pd.DataFrame(case.values.T, pd.Index(window.times, name="time"), names)
    started = time.process_time()
    verdict = rootward.analyze(
        table, names[case.outcome], window.times[case.normal_rows], **options
    )
    seconds = time.process_time() - started
    true = {window.series[i].service for i in case.causes}
    named = {entry.service for entry in verdict.ranking if entry.role == "cause"}
    first_is_right = any(entry.service in true for entry in verdict.ranking[:1])
    right = len(named & true)
    return right / max(len(named), 1), right / len(true), first_is_right, seconds


def _with_gaps(case: Experiment, seed: int, share: float) -> Experiment:
    missing = np.random.default_rng(seed).random(case.values.shape) < share
    return replace(case, values=np.where(missing, np.nan, case.values))


def _header(corner: str, columns: Iterable[str]) -> None:
    names = [corner, *columns]
    print(f"\n| {' | '.join(names)} |\n{'|---' * len(names)}|")


def _ratios(scores: Iterable[np.ndarray], count: int) -> str:
    return " | ".join(" / ".join(f"{x:.2f}" for x in score[:count]) for score in scores)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "parts", nargs="*", help="graphs, sweeps, ablation or ancestors; all by default"
    )
    parser.add_argument("--cases", type=int, default=40, help="for each figure")
    parser.add_argument("--plots", type=Path, help="a folder for the plot of the sweeps")
    arguments = parser.parse_args()
    parts = {
        "graphs": graphs,
        "sweeps": partial(sweeps, plots=arguments.plots),
        "ablation": ablation,
        "ancestors": ancestors,
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    with threadpool_limits(1):
        for name in arguments.parts or parts:
            parts[name](arguments.cases)


if __name__ == "__main__":
    main()
