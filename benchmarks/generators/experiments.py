"""Incidents in linear systems with known causes, after the experiments of the CRRC paper.

The two periods draw their noise independently, as live data does.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from benchmarks.generators.graphs import SUPPLY_CHAIN_SOURCES, erdos_renyi, supply_chain
from rootward.baseline.window import Window
from rootward.model.arrays import Floats, Ints, Mask
from rootward.model.series import Series

Graph = Callable[[np.random.Generator, int], Mask]

START = 1_767_225_600
STEP = 15
PAPER_ROWS = 2000


@dataclass(frozen=True)
class Experiment:
    """Series in random order and units, so that neither gives the causal order away."""

    values: Floats
    """`[series, row]`: the normal rows, then the incident's."""
    normal_rows: int
    outcome: int
    causes: frozenset[int]
    decoys: frozenset[int]
    """Changed too, but with no path to the outcome."""
    weights: Floats
    """The true `[child, parent]` weights in normal times, before the change of units."""

    @property
    def window(self) -> Window:
        services = [f"node{i:03d}" for i in range(len(self.values))]
        series = [Series(f"{service}/value", service, "value") for service in services]
        return Window.of(
            START + STEP * np.arange(self.values.shape[1], dtype=float), series, self.values
        )

    @property
    def baseline_rows(self) -> Ints:
        return np.arange(self.normal_rows)

    @property
    def incident_rows(self) -> Ints:
        return np.arange(self.normal_rows, self.values.shape[1])


def mechanism_change(
    seed: int,
    nodes: int,
    graph: Graph = erdos_renyi,
    *,
    incident_rows: int = PAPER_ROWS,
    nonlinearity: float = 0,
    confounders: int = 0,
) -> Experiment:
    """Eight nodes get new weights and one more unit of noise variance; no mean moves.

    They are the outcome's two strongest and two weakest ancestors, and four other nodes.
    `nonlinearity` weighs a saturating term of each node's parents. Each of the `confounders` is
    unobserved and drives three nodes.
    """
    rng = np.random.default_rng(seed)
    weights, ancestors, others = _system(rng, lambda: graph(rng, nodes), (-2, 2), 0, 6)
    size = len(weights)
    causes = np.concatenate([ancestors[:2], ancestors[-2:]])
    decoys = rng.permutation(others)[:4]
    changed = np.concatenate([causes, decoys])
    new_weights = weights.copy()
    new_weights[changed] = (weights[changed] != 0) * rng.uniform(-1, 2, (len(changed), size))

    rows = PAPER_ROWS + incident_rows
    noise = np.array([_paper_noise(rng, rows) for _ in range(size)])
    noise[changed, PAPER_ROWS:] *= np.sqrt(1 + 1 / noise[changed].var(axis=1, keepdims=True))
    for _ in range(confounders):
        noise[rng.permutation(size)[:3]] += rng.uniform(-2, 2, (3, 1)) * _paper_noise(rng, rows)
    normal = _propagate(weights, noise[:, :PAPER_ROWS], nonlinearity)
    incident = _propagate(new_weights, noise[:, PAPER_ROWS:], nonlinearity)
    return _disguise(rng, np.hstack([normal, incident]), PAPER_ROWS, causes, decoys, weights)


def supply_chain_change(seed: int) -> Experiment:
    """Two demands and two constraints, all gamma distributed, grow by a factor of 1.5 to 3."""
    rng = np.random.default_rng(seed)
    links = supply_chain()
    weights = links * rng.uniform(1, 2, links.shape) * rng.choice([-1, 1], links.shape)
    demands, constraints = (rng.permutation(SUPPLY_CHAIN_SOURCES)[:2] for _ in range(2))
    causes = np.concatenate([demands, SUPPLY_CHAIN_SOURCES + constraints])
    noise = rng.gamma(1, size=(len(links), 2 * PAPER_ROWS))
    noise[causes, PAPER_ROWS:] *= rng.uniform(1.5, 3, (len(causes), 1))
    return _disguise(rng, _propagate(weights, noise), PAPER_ROWS, causes, causes[:0], weights)


def loud_bystanders(
    seed: int, nodes: int, *, normal_rows: int = 1440, incident_rows: int = 20
) -> Experiment:
    """Autocorrelated series with a shared cycle. One ancestor steps up; two others step further."""
    rng = np.random.default_rng(seed)
    weights, ancestors, others = _system(rng, lambda: erdos_renyi(rng, nodes), (0.4, 1), 0.15, 4)
    size, rows = len(weights), normal_rows + incident_rows
    noise = np.array([_paper_noise(rng, rows) for _ in range(size)])
    memory = rng.uniform(0, 0.8, size)
    for row in range(1, rows):
        noise[:, row] += memory * noise[:, row - 1]
    noise /= noise.std(axis=1, keepdims=True)
    cycle = np.sin(rng.uniform(0, 2 * np.pi) + np.linspace(0, 3 * np.pi, rows))
    noise += np.outer(rng.uniform(0, 1.5, size) * rng.integers(2, size=size), cycle)

    spread = _propagate(weights, noise).std(axis=1)
    causes, decoys = rng.permutation(ancestors)[:1], rng.permutation(others)[:2]
    effect = _propagate(weights, np.eye(size))[-1, causes]
    loudness = rng.uniform(3, 6) * spread[-1] / effect / spread[causes]
    noise[causes, normal_rows:] += loudness * spread[causes]
    noise[decoys, normal_rows:] += (loudness * rng.uniform(1.5, 4, 2) * spread[decoys])[:, None]
    return _disguise(rng, _propagate(weights, noise), normal_rows, causes, decoys, weights)


def _system(
    rng: np.random.Generator,
    draw_graph: Callable[[], Mask],
    weight_range: tuple[float, float],
    least_effect: float,
    least_ancestors: int,
) -> tuple[Floats, Ints, Ints]:
    """Weights, the outcome's ancestors from weakest to strongest, and at least four other nodes."""
    while True:
        links = draw_graph()
        weights = links * rng.uniform(*weight_range, links.shape)
        effects = np.abs(_propagate(weights, np.eye(len(links)))[-1, :-1])
        ancestors, others = np.flatnonzero(effects > least_effect), np.flatnonzero(effects == 0)
        if len(ancestors) >= least_ancestors and len(others) >= 4:
            return weights, ancestors[np.argsort(effects[ancestors])], others


def _paper_noise(rng: np.random.Generator, rows: int) -> Floats:
    match rng.integers(4):
        case 0:
            return rng.standard_normal(rows)
        case 1:
            return rng.standard_exponential(rows) - 1
        case 2:
            return rng.uniform(-0.5, 0.5, rows)
        case _:
            return rng.gumbel(-np.euler_gamma, size=rows)


def _propagate(weights: Floats, noise: Floats, nonlinearity: float = 0) -> Floats:
    values = noise.copy()
    for child, row in enumerate(weights):
        parents = np.flatnonzero(row)
        values[child] += row[parents] @ values[parents]
        values[child] += nonlinearity * np.tanh(values[parents]).sum(axis=0)
    return values


def _disguise(
    rng: np.random.Generator,
    values: Floats,
    normal_rows: int,
    causes: Ints,
    decoys: Ints,
    weights: Floats,
) -> Experiment:
    order = rng.permutation(len(values))
    position = np.argsort(order)
    standard = values / values[:, :normal_rows].std(axis=1, keepdims=True)
    return Experiment(
        values=(standard[order] + 20) * rng.lognormal(size=(len(values), 1)),
        normal_rows=normal_rows,
        outcome=int(position[-1]),
        causes=frozenset(position[causes].tolist()),
        decoys=frozenset(position[decoys].tolist()),
        weights=weights[np.ix_(order, order)],
    )
