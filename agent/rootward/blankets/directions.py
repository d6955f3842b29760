"""Directs the edges among a few variables, by the causal order that needs the fewest edges.

The PC algorithm trusts each test alone, and one path that nearly cancels turns a child into a
parent. A score over the whole order is not misled by that.
"""

import numpy as np

from rootward.model.arrays import Floats, Ints, Mask

MOST_SWEEPS = 6


def possible_edges(moments: Floats, rows: float, threshold: float) -> Mask:
    """`[effect, cause]`. An edge whose direction the data can't tell is there both ways.

    The search starts from the given order, and from its reverse.
    """

    def strengths(orders: Ints) -> Floats:
        """For each order, each variable's squared t for each one before it; 1 at the threshold."""
        factors = np.linalg.cholesky(moments[orders[:, :, None], orders[:, None, :]])
        squares = np.linalg.inv(factors) ** 2
        earlier = np.cumsum(squares, axis=1)[:, :-1]
        found = np.zeros_like(squares)
        found[:, 1:] = squares[:, 1:] / np.maximum(earlier, 1e-12)
        return np.tril(found, -1) * (rows / threshold**2)

    def costs(orders: Ints) -> Floats:
        cost: Floats = np.minimum(strengths(orders), 1).sum(axis=(1, 2)).round(4)
        return cost

    def improved(order: Ints) -> Ints:
        for _ in range(MOST_SWEEPS):
            before = order
            for variable in before.tolist():
                orders = _with_one_moved(order, variable)
                order = orders[costs(orders).argmin()]
            if np.diff(costs(np.array([order, before]))) < 0.5:
                break
        return order

    given = np.arange(len(moments))
    found = np.array([improved(given), improved(given[::-1])])
    best = found[costs(found).argmin()]
    edges = np.zeros(moments.shape, bool)
    edges[np.ix_(best, best)] = strengths(best[None])[0] > 1
    return edges | (edges & ~_compelled(edges)).T


def _with_one_moved(order: Ints, variable: int) -> Ints:
    """The order with the variable in each place in turn."""
    rest, places = order[order != variable], np.arange(len(order))
    sources = np.where(places == places[:, None], -1, places - (places > places[:, None]))
    return np.append(rest, variable)[sources]


def _compelled(edges: Mask) -> Mask:
    """The edges that point the same way in every equivalent graph: colliders, and Meek's rules."""
    apart = ~(edges | edges.T | np.eye(len(edges), dtype=bool))
    known: Mask = edges & (edges @ apart)
    while True:
        follows = (known @ apart).T | (known @ known)
        for effect, cause in zip(*np.nonzero(edges & ~known), strict=True):
            between = known[effect] & ~apart[cause] & ~known[cause] & ~known[:, cause]
            follows[effect, cause] |= apart[np.ix_(between, between)].any()
        if not (new := edges & follows & ~known).any():
            return known
        known |= new
