"""Other methods. One that has a package is called through it, with its own preprocessing."""

import re
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.cases import Case

Ranker = Callable[[Case], list[str]]
"""Services, best first."""

_INTERNAL = re.compile("cpu|mem|disk|fs_|sock", re.IGNORECASE)


def prism_scores(case: Case) -> pd.Series:
    """By service, greatest first. Pham (arXiv 2601.21359) released no code: this is a reading."""
    table = case.table.drop(columns="time").ffill().fillna(0)
    normal, incident = table[: case.normal_rows], table[case.normal_rows :]
    level = normal.mean()
    # Rounding can leave a flat series with a deviation just above zero.
    spread = normal.std(ddof=0).where(normal.max() > normal.min(), level.abs()).replace(0, 1)
    shifts = (incident.mean() - level).abs() / spread
    services, _, metrics = zip(*(name.partition("/") for name in table), strict=True)
    is_internal = [bool(_INTERNAL.search(metric)) for metric in metrics]
    total = shifts.groupby([list(services), is_internal]).max().groupby(level=0).sum()
    return (total - np.log1p(total)).sort_values(ascending=False, kind="stable")


def prism() -> Ranker:
    return lambda case: list(prism_scores(case).index)


def baro() -> Ranker:
    from baro.root_cause_analysis import robust_scorer

    return _by_service(lambda table, start: robust_scorer(table, inject_time=start)["ranks"])


def nsigma() -> Ranker:
    from baro.root_cause_analysis import nsigma

    return _by_service(lambda table, start: nsigma(table, inject_time=start)["ranks"])


def ks() -> Ranker:
    from scipy.stats import ks_2samp

    def rank(table: pd.DataFrame, start: float) -> list[str]:
        during = table.pop("time") >= start
        distance = ks_2samp(table[~during], table[during], method="asymp").statistic
        return list(pd.Series(distance, table.columns).sort_values(ascending=False).index)

    return _by_service(rank)


def circa() -> Ranker:
    from RCAEval.e2e.circa import circa

    # RCAEval's wrapper answers a failure with the columns in their order. Here it is a miss.
    unwrapped = circa.__closure__[0].cell_contents

    def rank(table: pd.DataFrame, start: float) -> list[str]:
        # It takes rows a second apart, and judges the ten that end 300 s after the start.
        normal_rows = int((table["time"] < start).sum())
        table["time"] = range(len(table))
        return unwrapped(table, inject_time=normal_rows, dataset="any")["ranks"]

    return _by_service(rank)


def dowhy() -> Ranker:
    """Attributes the outcome's change over a graph from LiNGAM. Too slow for the real cases."""
    import networkx as nx
    from causallearn.search.FCMBased.lingam import DirectLiNGAM
    from dowhy import gcm

    gcm.config.disable_progress_bars()
    # Other processes' time would not be counted.
    gcm.config.set_default_n_jobs(1)

    def rank(case: Case) -> list[str]:
        table = case.table.drop(columns="time")
        normal, incident = table[: case.normal_rows], table[case.normal_rows :]
        edges = DirectLiNGAM().fit(normal).adjacency_matrix_.T != 0
        graph = nx.DiGraph(pd.DataFrame(edges, table.columns, table.columns))
        model = gcm.ProbabilisticCausalModel(graph)
        for node in graph:
            linear = gcm.AdditiveNoiseModel(gcm.ml.create_linear_regressor())
            is_root = not graph.in_degree(node)
            model.set_causal_mechanism(node, gcm.EmpiricalDistribution() if is_root else linear)
        shares = gcm.distribution_change(model, normal, incident, case.outcome)
        ranked = sorted(shares.keys() - {case.outcome}, key=lambda name: -abs(shares[name]))
        return list(dict.fromkeys(name.partition("/")[0] for name in ranked))

    return rank


PEERS: dict[str, Callable[[], Ranker]] = {
    "PRISM": prism,
    "BARO": baro,
    "N-sigma": nsigma,
    "KS": ks,
    "CIRCA": circa,
}
"""Calling one imports it, so that the import is not timed."""


def _by_service(rank: Callable[[pd.DataFrame, float], list[str]]) -> Ranker:
    """Fills gaps as RCAEval's harness does, and names columns `service_metric` as it expects."""

    def ranker(case: Case) -> list[str]:
        names = case.table.columns.drop("time")
        aliases = {
            f"s{i}_{name.rpartition('/')[2].replace('_', '')}": name for i, name in enumerate(names)
        }
        table = case.table.rename(columns={name: alias for alias, name in aliases.items()})
        with warnings.catch_warnings(action="ignore"):
            ranked = [aliases[alias] for alias in rank(table.ffill().fillna(0), case.start)]
        services = (name.rpartition("/")[0] for name in ranked if name != case.outcome)
        return list(dict.fromkeys(services))

    return ranker
