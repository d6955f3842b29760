"""What each feature of the ranking earns, and what cross-regression does.

python -m benchmarks.ablation CASES [--cache FILE]

The weights are refitted without the part, and without the system of the cases that they rank.
"""

import argparse
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.answers import analyze, services
from benchmarks.cases import Case, large_enough, read_sets, system_of, top
from benchmarks.markdown import both, print_table
from benchmarks.training import (
    CLUSTERS,
    GRAPHS,
    TREES,
    Examples,
    examples_from,
    fitted_without,
    scene_in,
)
from rootward.crrc import Explanation
from rootward.diagnose.candidates.services import service_candidates
from rootward.diagnose.conclusion import conclude
from rootward.diagnose.explained import explained_in
from rootward.diagnose.features import NAMES, feature_table
from rootward.diagnose.fitting import Example
from rootward.diagnose.odds import odds_in
from rootward.diagnose.scene import Scene
from rootward.diagnose.weights import Weights, shipped
from rootward.model.verdict import Diagnosis

Scenes = Mapping[str, Sequence[tuple[Case, Scene | Diagnosis]]]
"""By set."""
SIMULATED = (CLUSTERS, TREES, GRAPHS)


def without_pairwise(scene: Scene) -> Scene:
    return replace(scene, explained=explained_in(scene.incident, None))


def without_graph(scene: Scene) -> Scene:
    unknown = Explanation.unknown(np.array([scene.incident.outcome]))
    direct = service_candidates(scene.incident, scene.trail, unknown)
    indirect = [one for one in scene.candidates if one.finding]
    return replace(scene, structure=unknown, candidates=[*direct, *indirect])


def without_both(scene: Scene) -> Scene:
    return without_graph(without_pairwise(scene))


def check_against_shift(case: Case, scene: Scene) -> None:
    """The scenes are edited to save time. That must give what the analysis itself would."""
    if conclude(without_both(scene), shipped()).ranking != analyze(case, method="shift").ranking:
        raise SystemExit(f"removing cross-regression from {case.name} is unlike method='shift'")


@dataclass(frozen=True)
class Removal:
    feature: str | None = None
    """Its values are zero in the fit, and so its weight is."""
    from_scene: Callable[[Scene], Scene] = lambda scene: scene

    def applied_to(self, example: Example) -> Example:
        scene = self.from_scene(example.scene)
        table = example.table if scene is example.scene else feature_table(scene)
        return replace(example, scene=scene, table=table * [name != self.feature for name in NAMES])

    def rank(self, case: Case, scene: Scene | Diagnosis, weights: Weights) -> float:
        diagnosis = conclude(self.from_scene(scene), weights) if isinstance(scene, Scene) else scene
        return case.rank_of_root(services(diagnosis))


REMOVALS = {
    "Nothing": Removal(),
    **{f"`{name}`": Removal(name) for name in NAMES},
    "Pairwise cross-regression": Removal(from_scene=without_pairwise),
    "The learned graph": Removal(from_scene=without_graph),
    "Both (`shift`)": Removal(from_scene=without_both),
}


def _is_right(example: Example, weights: Weights) -> bool:
    suspects = odds_in(example.scene, example.table, weights).suspects
    return any(example.is_cause(first.best) for first in suspects[:1])


def trial(
    removal: Removal, examples: Examples, scenes: Scenes
) -> tuple[dict[str, list[float]], list[float]]:
    """The true causes' ranks in each set, and top-1 on each sort of simulated example."""
    examples = {system: list(map(removal.applied_to, own)) for system, own in examples.items()}
    fits = {system: fitted_without(examples, system) for system in {None, *map(system_of, scenes)}}
    ranks = {
        name: [removal.rank(case, scene, fits[system_of(name)]) for case, scene in own]
        for name, own in scenes.items()
    }
    hits = ([_is_right(one, fits[None]) for one in examples[system]] for system in SIMULATED)
    return ranks, list(map(np.mean, hits))


def report(examples: Examples, scenes: Scenes) -> None:
    trials = {name: trial(removal, examples, scenes) for name, removal in REMOVALS.items()}
    usual = np.concatenate([*trials["Nothing"][0].values()])
    by_set, overall = {}, {}
    for name, (ranks, simulated) in trials.items():
        scores, pooled = list(map(top, ranks.values())), np.concatenate([*ranks.values()])
        by_set[name] = list(map(both, scores))
        overall[name] = [
            "{:.3f} / {:.3f}".format(*np.mean(scores, axis=0)),
            f"{np.sum((pooled == 1) & (usual > 1))} / {np.sum((pooled > 1) & (usual == 1))}",
            f"{np.sum(pooled < usual)} / {np.sum(pooled > usual)}",
            *(f"{share:.3f}" for share in simulated),
        ]
    print_table("Top-1 / top-3 without", list(scenes), by_set)
    columns = [
        f"Mean of {len(scenes)}",
        f"Of {len(usual)} cases, now right / now wrong",
        "Cause ranked higher / lower",
        *(f"Top-1, {len(examples[one])} examples of {one} (in-sample)" for one in SIMULATED),
    ]
    print_table("Without", columns, overall)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", type=Path)
    parser.add_argument("--sets", nargs="+", default=(), help="to score; the fit still sees all")
    parser.add_argument("--cache", type=Path, help="keeps the analysed incidents for another run")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    scored = large_enough(read_sets(arguments.cases, arguments.sets))
    examples = examples_from(read_sets(arguments.cases), arguments.cache)
    with threadpool_limits(1):
        # The examples don't say which case they are from, so the cases are analysed once more.
        scenes = {name: [(case, scene_in(case)) for case in own] for name, own in scored.items()}
        for case, scene in (own[0] for own in scenes.values()):
            if isinstance(scene, Scene):
                check_against_shift(case, scene)
        report(examples, scenes)


if __name__ == "__main__":
    main()
