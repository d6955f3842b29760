"""Causal graphs as `[child, parent]` masks, with parents before children and the outcome last."""

import numpy as np

from rootward.model.arrays import Mask

SUPPLY_CHAIN_SOURCES = 5


def erdos_renyi(rng: np.random.Generator, nodes: int, degree: float = 2) -> Mask:
    """Every pair is linked with the same chance, so that a node has `degree` neighbours."""
    return _with_outcome(rng, np.tri(nodes, k=-1, dtype=bool) & _chance(rng, nodes, degree))


def scale_free(rng: np.random.Generator, nodes: int, degree: float = 4) -> Mask:
    """Each node picks `degree / 2` parents, and favours those that have many links already."""
    links = np.zeros((nodes, nodes), bool)
    for child in range(1, nodes):
        pull = 1 + (links.sum(axis=0) + links.sum(axis=1))[:child]
        count = min(child, round(degree / 2))
        links[child, rng.choice(child, count, replace=False, p=pull / pull.sum())] = True
    return _with_outcome(rng, links)


def supply_chain() -> Mask:
    """Five demands and five constraints set the orders submitted, then confirmed, then received."""
    sources = 2 * SUPPLY_CHAIN_SOURCES
    links = np.zeros((sources + 3, sources + 3), bool)
    links[sources, :sources] = True
    links[sources + 1, sources] = links[sources + 2, sources + 1] = True
    return links


def _chance(rng: np.random.Generator, nodes: int, degree: float) -> Mask:
    return rng.random((nodes, nodes)) < degree / (nodes - 1)


def _with_outcome(rng: np.random.Generator, links: Mask) -> Mask:
    nodes = len(links)
    grown = np.pad(links, (0, 1))
    grown[nodes, rng.permutation(nodes)[: max(3, nodes // 10)]] = True
    return grown
