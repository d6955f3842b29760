import pytest

from rootward.simulate.cluster.runs import random_run
from tests.support.cluster import verdicts_of
from tests.support.incidents import (
    named,
)


@pytest.mark.parametrize(
    "fault", ["node-down", "zone-network", "traffic-surge", "retry-storm", "rollout"]
)
def test_a_simulated_fault_is_named_and_nothing_else_ever_is(fault):
    run = random_run(fault, seed=0, size=4)
    verdicts, truth = verdicts_of(run), run.truth
    last = [verdict for verdict in verdicts if verdict.id == verdicts[0].id][-1]
    assert named(last) == [(truth.kind, truth.service, truth.finding)]
    assert {name for verdict in verdicts for _, name, _ in named(verdict)} == {truth.service}
