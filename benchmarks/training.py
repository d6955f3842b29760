"""The incidents that the weights are fitted to: labelled cases and simulated systems."""

import logging
import pickle
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.cases import MIN_CASES_TO_AVERAGE, Case, system_of
from benchmarks.generators.call_trees import call_tree
from benchmarks.generators.experiments import loud_bystanders, mechanism_change
from benchmarks.generators.graphs import scale_free
from rootward.baseline.derive.recipes import rebuilt
from rootward.baseline.window import Window
from rootward.diagnose.features import feature_table
from rootward.diagnose.fitting import Example, fitted
from rootward.diagnose.pipeline import scene_of
from rootward.diagnose.scene import Scene
from rootward.diagnose.weights import Weights
from rootward.engine.jobs import Review
from rootward.model.naming import Naming
from rootward.model.series import Series
from rootward.model.verdict import Diagnosis
from rootward.simulate.cluster.faults import Truth
from rootward.simulate.cluster.random_faults import FAULTS
from rootward.simulate.cluster.runs import random_run
from rootward.tables.files import read_table
from rootward.tables.loading import metrics_of
from rootward.tables.outcome import outcome_name
from rootward.tables.time_column import is_time_name
from rootward.tables.timestamps import Calendar
from tests.support.cluster import replay_of

CLUSTER_SEEDS, TREE_SEEDS, GRAPH_SEEDS = range(8 * len(FAULTS)), range(400), range(90)
"""The benchmarks' own seeds begin at 1,000."""
SIZES = (10, 6, 14, 10)
CLUSTERS, TREES, GRAPHS = "simulated clusters", "call trees", "generated graphs"
SYSTEM_WEIGHTS = {CLUSTERS: 3, TREES: 2, GRAPHS: 1}
"""Beside 1 for each real system. The clusters stand for many, and alone show nodes and load."""
ROOT_REMOVED, HEALTHY, LESS_MONITORED = 0.1, 0.05, 0.4
"""The weights of an incident's variants, beside 1 for the incident itself."""

Examples = dict[str, list[Example]]
"""By system."""


def examples_from(sets: Mapping[str, Sequence[Case]], cache: Path | None) -> Examples:
    """`cache` keeps them between runs. Delete it after a change to anything but the fit."""
    if cache and cache.exists():
        return pickle.loads(cache.read_bytes())
    sources = [(system_of(name), partial(_of_case, case)) for name in sets for case in sets[name]]
    sources += [(CLUSTERS, partial(_of_cluster, seed)) for seed in CLUSTER_SEEDS]
    sources += [(TREES, partial(_of_tree, seed)) for seed in TREE_SEEDS]
    sources += [(GRAPHS, partial(_of_graph, seed)) for seed in GRAPH_SEEDS]
    counts, examples = Counter(system for system, _ in sources), Examples()
    with ProcessPoolExecutor() as pool:
        made = pool.map(_made, [source for _, source in sources])
        for (system, _), own in zip(sources, made, strict=True):
            # A system with a handful of cases must not count for as much as the others.
            share = SYSTEM_WEIGHTS.get(system, 1) / max(counts[system], 4 * MIN_CASES_TO_AVERAGE)
            weighted = [replace(one, weight=one.weight * share) for one in own]
            examples.setdefault(system, []).extend(weighted)
    if cache:
        cache.write_bytes(pickle.dumps(examples))
    return examples


def fitted_without(examples: Examples, system: str | None = None) -> Weights:
    return fitted([one for name, own in examples.items() if name != system for one in own])


def _made(source: Callable[[], Iterator[Example | None]]) -> list[Example]:
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        return list(filter(None, source()))


def _of_case(case: Case) -> Iterator[Example | None]:
    graphs = {(), case.graph}
    for graph in sorted(graphs):
        yield _example(scene_in(case, graph), case.roots, 1 / len(graphs))
    if (rest := case.without_roots()) is not None:
        yield _example(scene_in(rest), case.roots, ROOT_REMOVED)
    for window in case.healthy_windows(1):
        yield _example(scene_in(window), frozenset(), HEALTHY)


def scene_in(case: Case, graph: Sequence[tuple[str, str]] = ()) -> Scene | Diagnosis:
    loaded = metrics_of(read_table(case.table, is_time_name), Calendar(), Naming())
    outcome = outcome_name(loaded, loaded.as_held(case.outcome))
    return scene_of(loaded.window_for(outcome), outcome, case.start, graph=graph)


def _of_cluster(seed: int) -> Iterator[Example | None]:
    """The first and the last analysis while the fault lasts, and one with less to go on."""
    truth, reviews = _reviews(seed)
    causes, is_traffic = frozenset([truth.service]), truth.kind == "traffic"
    for review in [*reviews[:1], *reviews[1:][-1:]]:
        window = review.view.window()
        scene = scene_of(window, window.series[0].name, alert=review.incident.opened)
        yield _example(scene, causes, 1 / 2, is_traffic)
    if reviews:
        is_kept = _has_no_calls if seed % 2 else _is_of_no_node
        rest = rebuilt(
            window, {at: one for at, one in enumerate(window.series) if is_kept(one)}, []
        )
        scene = scene_of(rest, rest.series[0].name, alert=review.incident.opened)
        yield _example(scene, causes, LESS_MONITORED, is_traffic)


def _has_no_calls(series: Series) -> bool:
    return not (series.caller or series.uses)


def _is_of_no_node(series: Series) -> bool:
    return not series.is_node or series.metric.startswith("kube_node_labels")


def _reviews(seed: int) -> tuple[Truth, list[Review]]:
    turn, fault = divmod(seed, len(FAULTS))
    run = random_run(list(FAULTS)[fault], seed, SIZES[turn % len(SIZES)])
    reviews = (job for job in replay_of(run).jobs([]) if isinstance(job, Review))
    return run.truth, [one for one in reviews if one.view.history.times[-1] <= run.truth.end]


def _of_tree(seed: int) -> Iterator[Example | None]:
    window, start, graph, cause = call_tree(seed)
    scene = scene_of(window, window.series[0].name, start, graph=graph)
    yield _example(scene, frozenset([cause]), 1)


def _of_graph(seed: int) -> Iterator[Example | None]:
    generators = mechanism_change, partial(mechanism_change, graph=scale_free), loud_bystanders
    case = generators[seed % len(generators)](seed, 40)
    window = case.window
    scene = scene_of(window, window.series[case.outcome].name, window.times[case.normal_rows])
    yield _example(scene, frozenset(window.series[at].service for at in case.causes), 1)


def _example(
    scene: Scene | Diagnosis, causes: frozenset[str], weight: float, is_traffic: bool = False
) -> Example | None:
    if isinstance(scene, Diagnosis):
        return None
    # The fit needs no values, and they would fill the memory.
    split = scene.incident.split
    empty = Window.of(split.window.times, split.window.series, np.empty((0, 0)))
    scene.incident.split = replace(split, window=empty)
    return Example(scene, feature_table(scene), causes, is_traffic, weight)
