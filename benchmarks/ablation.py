"""What each ingredient of the ranking earns, and whether its constants carry over.

python -m benchmarks.ablation CASES
"""

import argparse
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
from rootward.diagnose.causes import rank_causes
from rootward.diagnose.ranking import facts, order, strength, suspects
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import both, print_table
from benchmarks.cases import Case, large_enough, read_sets, top
from rootward.baseline.window import Window
from rootward.diagnose import departure
from rootward.topology import kinds
from rootward.topology.topology import series_of

Settings = Mapping[str, object]
"""Values for names in these modules."""

MODULES = {
    module.__name__.rpartition(".")[2]: module
    for module in (departure, facts, kinds, order, strength, suspects)
}

WITHOUT: dict[str, Settings] = {
    "The structure (`shift`)": {},
    "Kinds, all of them": {
        "kinds._classify": lambda metric, kind: (kinds.Signal.OTHER, 0, False, False, 0)
    },
    "Following the outcome": {"strength.LIKENESS_POWER": 0},
    "Preferring the outcome's kind": {"strength.OTHER_KIND": 1},
    "Discounting load": {"strength.LOAD": 1},
    "Discounting harmless directions": {"strength.HARMLESS_DIRECTION": 1},
    "Discounting the outcome's relations": {"facts.OUTCOMES_OWN": 1},
    "Discounting stale resources": {"strength.STALE": 1, "strength.COINCIDENCE": 0},
    "Favouring coincident resources": {"strength.COINCIDENCE": 0},
    "The resource floor": {"departure.RESOURCE_SPREAD_FLOOR": 0},
    "The latency floor": {"departure.LATENCY_SPREAD_FLOOR": 0},
    "Weighing the outcome's bad rows": {"departure.FOCUS": 1.0},
    "A service's second sign": {"suspects.SECOND_SIGN": 0},
    "Blaming calls on the callee": {"suspects.callee_of": lambda series, services: None},
    "Discounting resources with no impact": {"facts.NO_IMPACT": 1},
    "Shared traffic": {"order.OFF_PATH": 1},
    "Excusing a surge": {"order.SWAMPED": 1},
    "Guessing calls": {"order.RIVALS": 0},
}

CHOICES: dict[str, tuple[float, ...]] = {
    "strength.LIKENESS_POWER": (1, 3, 6),
    "strength.CLEAR_OUTCOME": (1, 2, 3),
    "strength.OTHER_KIND": (0.25, 0.5, 1),
    "strength.LOAD": (0.1, 0.3, 1),
    "strength.HARMLESS_DIRECTION": (0.1, 0.3, 1),
    "facts.OUTCOMES_OWN": (0.25, 0.5, 1),
    "strength.STALE": (0.25, 0.5, 1),
    "strength.COINCIDENCE": (0, 1, 2),
    "departure.SPREAD_FLOOR": (0.0003, 0.001, 0.003, 0.01),
    "departure.RESOURCE_SPREAD_FLOOR": (0.005, 0.02, 0.08),
    "departure.LATENCY_SPREAD_FLOOR": (0.01, 0.1, 0.25),
    "departure.FOCUS": (1.0, 5.0, 10.0),
    "suspects.SECOND_SIGN": (0.25, 0.5, 1),
    "facts.NO_IMPACT": (0.25, 0.5, 1),
    "order.OFF_PATH": (0.25, 0.5, 1),
    "order.SWAMPED": (0.25, 0.5, 1),
}
DRAWS, KEPT = 40, 5


def _window(case: Case) -> Window:
    values = case.table.set_index("time")
    series = list(map(series_of, values.columns))
    return Window.of(values.index.to_numpy(float), series, values.to_numpy(float).T.copy())


class Trials:
    """Tables are parsed once, as there are thousands of analyses to run."""

    def __init__(self, folder: Path) -> None:
        self.sets = large_enough(read_sets(folder))
        self._windows = {id(case): _window(case) for cases in self.sets.values() for case in cases}

    def run(self, settings: Settings, method: str = "shift") -> np.ndarray:
        """`[set, top-1 or top-3]`. The structure is slow, so it is left out unless asked for."""
        with ExitStack() as stack:
            for name, value in settings.items():
                module, attribute = name.split(".")
                stack.enter_context(patch.object(MODULES[module], attribute, value))
            ranks = [[self._rank(case, method) for case in cases] for cases in self.sets.values()]
        return np.array(list(map(top, ranks)))

    def _rank(self, case: Case, method: str) -> float:
        window = self._windows[id(case)]
        outcome = [series.name for series in window.series].index(case.outcome)
        diagnosis = rank_causes(window, outcome, start=case.start, method=method)
        return case.rank_of_root([entry.service for entry in diagnosis.ranking])


def row(scores: np.ndarray) -> list[str]:
    return [*(f"{top1:.2f}" for top1, _ in scores), both(scores.mean(axis=0))]


def _refined(trials: Trials, settings: Settings, scores: np.ndarray, held: int) -> np.ndarray:
    """Tries each constant's other values in turn, and gives the scores on the set held out."""
    for name, values in CHOICES.items():
        for value in sorted(set(values) - {settings[name]}):
            tried = trials.run({**settings, name: value})
            if np.delete(tried - scores, held, axis=0).sum() > 1e-9:
                settings, scores = {**settings, name: value}, tried
    return scores[held]


def leave_one_set_out(trials: Trials) -> dict[str, list[str]]:
    """Draws every constant at random, so that the defaults have no head start.

    Each set is scored by the draws that do best on the other sets.
    """
    rng = np.random.default_rng(0)
    draws = [{name: rng.choice(values) for name, values in CHOICES.items()} for _ in range(DRAWS)]
    scores = np.array([trials.run(draw) for draw in draws])
    merit = scores.sum(axis=2)
    best = np.argsort(merit - merit.sum(axis=1, keepdims=True), axis=0, kind="stable")[:KEPT]
    held_out = scores[best, np.arange(len(trials.sets))]
    refined = [_refined(trials, draws[at], scores[at], held) for held, at in enumerate(best[0])]
    return {
        "The defaults": row(trials.run({})),
        "The best draw on the other sets": row(held_out[0]),
        "That draw, refined on the other sets": row(np.array(refined)),
        f"The mean of the best {KEPT}": row(held_out.mean(axis=0)),
        f"The mean of all {DRAWS}": row(scores.mean(axis=0)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--leave-out", action="store_true", help="check the constants instead")
    arguments = parser.parse_args()
    trials = Trials(arguments.cases)
    columns = [*trials.sets, "Mean top-1 / top-3"]
    with threadpool_limits(1):
        if arguments.leave_out:
            print_table("Constants", columns, leave_one_set_out(trials))
            return
        rows = {"Nothing (`auto`)": row(trials.run({}, "auto"))}
        rows |= {name: row(trials.run(settings)) for name, settings in WITHOUT.items()}
        rows["All but the structure (`crrc`)"] = row(trials.run({}, "crrc"))
        print_table("Without", columns, rows)


if __name__ == "__main__":
    main()
