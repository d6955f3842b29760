import numpy as np
import pytest

from benchmarks.generators.experiments import loud_bystanders, mechanism_change, supply_chain_change
from benchmarks.generators.graphs import erdos_renyi, scale_free

CASES = [
    mechanism_change(0, 20),
    mechanism_change(0, 20, scale_free),
    supply_chain_change(0),
    loud_bystanders(0, 30),
]


@pytest.mark.parametrize("case", CASES)
def test_causes_reach_the_outcome_and_decoys_do_not(case):
    size = len(case.weights)
    reaches = np.linalg.matrix_power(np.eye(size) + (case.weights != 0), size)[case.outcome] > 0
    assert case.causes
    assert reaches[list(case.causes)].all()
    assert not reaches[list(case.decoys)].any()


def test_bystanders_are_louder_than_the_cause():
    case = CASES[-1]
    before, after = case.values[:, case.baseline_rows], case.values[:, case.incident_rows]
    shift = (after.mean(axis=1) - before.mean(axis=1)) / before.std(axis=1)
    assert shift[list(case.decoys)].min() > shift[list(case.causes)].max() > 3


@pytest.mark.parametrize("graph", [erdos_renyi, scale_free])
def test_graphs_are_acyclic_and_as_dense_as_asked(graph):
    links = graph(np.random.default_rng(0), 400, degree=4)
    assert not np.triu(links).any()
    assert 2 * links[:-1].sum() / 400 == pytest.approx(4, rel=0.1)
