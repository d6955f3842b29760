"""The demo's scenarios with every exporter, as the agent holds their reports."""

from functools import cache

from rootward.simulate.cluster.runs import shop_run
from tests.support.cluster import replay_of


@cache
def firing(scenario):
    """As it is when the page goes out."""
    replay = replay_of(shop_run(scenario, 3))
    first = next(replay.verdicts([]))
    return replay.analyst.reports[first.id]


@cache
def ended(scenario):
    """With what really happened."""
    run = shop_run(scenario, 3)
    replay = replay_of(run)
    last = next(verdict for verdict in replay.verdicts([]) if verdict.state == "resolved")
    return replay.analyst.reports[last.id], run.truth
