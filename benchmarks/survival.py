"""Root cause graphs on the dissertation's three scenarios, and on the Titan GPU table.

python -m benchmarks.survival scenarios [--seeds 20] [--first-seed 0]
python -m benchmarks.survival titan FOLDER
"""

import time
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd

import rootward
from rootward.simulate.lifetimes import SCENARIOS, Scenario, simulate
from rootward.survival.result import Effect, RootCauseGraph

MEDIATED = {
    "drills": [("A", None), ("B", None)],
    "data-centre": [("A", None), ("B", "B3")],
    "warehouse": [("A", "A2"), ("B", "B3")],
}
CLOSE = 0.3


def recovery(scenario: Scenario, graph: RootCauseGraph) -> dict[str, float]:
    true = scenario.edges(graph.outcome)
    true_pairs = set(map(frozenset, true))
    found = {frozenset((edge.source, edge.target)) for edge in graph.edges}
    causes = {cause for cause, _ in true if any(scenario.total_effect(cause, n) for n in (1, -1))}
    return {
        "precision": len(found & true_pairs) / max(1, len(found)),
        "recall": len(found & true_pairs) / len(true_pairs),
        "parents exact": set(graph.direct_causes) == set(scenario.log_hazard),
        "roots exact": set(graph.root_causes) == causes - {effect for _, effect in true},
        "wrong arrows": sum((e.target, e.source) in true for e in graph.edges if e.directed),
    }


def estimate(effect: Effect | None, level: str | None, truth: float) -> dict[str, float]:
    """A cause that was missed, or not given on the scale of the truth, counts as a miss."""
    contrasts = (effect.levels or (effect,)) if effect else ()
    if not (found := next((c for c in contrasts if c.level == level), None)):
        return {"truth": truth, "within 30%": 0, "interval covers": 0}
    plain = found.all_covariates.log_hazard_ratio
    return {
        "truth": truth,
        "total effect": found.log_hazard_ratio,
        "within 30%": abs(found.log_hazard_ratio / truth - 1) <= CLOSE,
        "interval covers": found.interval[0] <= truth <= found.interval[1],
        "all covariates": plain,
        "that within 30%": abs(plain / truth - 1) <= CLOSE,
    }


def scenarios(seeds: range) -> None:
    graphs, effects = [], []
    for name, scenario in SCENARIOS.items():
        for seed in seeds:
            table = simulate(scenario, seed)
            for method in ("paper", "lifetimes"):
                began = time.process_time()
                graph = rootward.root_cause_graph(
                    table, "duration", "event", scenario.at, method=method
                )
                cost = {"CPU s": time.process_time() - began}
                graphs.append(
                    {"scenario": name, "method": method} | recovery(scenario, graph) | cost
                )
            found = {effect.variable: effect for effect in graph.effects}
            for cause, level in MEDIATED[name]:
                truth = scenario.total_effect(cause, int(level[1:]) - 1 if level else 1)
                row = {"scenario": name, "cause": level or cause}
                effects.append(row | estimate(found.get(cause), level, truth))
    for rows in (graphs, effects):
        frame = pd.DataFrame(rows)
        means = frame.set_index(list(frame.columns[:2])).astype(float).groupby(level=[0, 1]).mean()
        print(means.round(3).to_string(), end="\n\n")


def titan(folder: Path) -> None:
    path = folder / "table.csv.gz"
    graph = rootward.root_cause_graph(path, "duration_days", "event", 1500)
    print(f"{time.process_time():.1f} s of CPU since start-up; direct causes {graph.direct_causes}")

    from lifelines import CoxPHFitter

    table = pd.read_csv(path).drop(columns="id")
    table = pd.get_dummies(table, columns=list(graph.variables), drop_first=True)
    theirs = CoxPHFitter().fit(table, "duration_days", "event").params_
    ours = {
        f"{effect.variable}_{level.level}": level.all_covariates.log_hazard_ratio
        for effect in graph.effects
        for level in effect.levels
    }
    gap = np.abs(pd.Series(ours) - theirs).max(skipna=False)
    print(f"{len(theirs)} coefficients differ from lifelines run directly by at most {gap:.1e}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    simulated = commands.add_parser("scenarios")
    simulated.add_argument("--seeds", type=int, default=20)
    simulated.add_argument("--first-seed", type=int, default=0)
    commands.add_parser("titan").add_argument("folder", type=Path, help="holds table.csv.gz")
    arguments = parser.parse_args()
    if arguments.command == "titan":
        titan(arguments.folder)
    else:
        scenarios(range(arguments.first_seed, arguments.first_seed + arguments.seeds))


if __name__ == "__main__":
    main()
