import json
import math

import numpy as np
import pytest

from rootward.baseline.histogram import quantile
from rootward.ingest.decoders.exponential import BucketGrid
from tests.support.streams import T, replayed


def bucketed(observations, scale):
    indexes, counts = np.unique(np.ceil(np.log2(observations) * 2.0**scale), return_counts=True)
    return indexes, counts.astype(float)


def on_grid(grid, observations, scale, metric="m"):
    parts, values = grid.histogram(
        metric, scale, bucketed(observations, scale), up_to_zero=0, count=len(observations), total=0
    )
    return {float(p.labels["le"]): v for p, v in zip(parts[:-2], values[:-2], strict=True)}


@pytest.mark.parametrize("scale", [2, 3, 8, 20])
def test_totals_are_exact_at_any_fine_scale_and_quantiles_within_three_percent(scale):
    observations = np.random.default_rng(0).lognormal(-3, 0.8, 20_000)
    found = on_grid(BucketGrid(), observations, scale)
    assert found == on_grid(BucketGrid(), observations, 2)
    assert len(found) < 45
    for bound, total in found.items():
        assert total == pytest.approx((observations <= bound).sum(), abs=1)
    for q in (0.5, 0.9, 0.99):
        estimate = quantile(q, np.array(list(found)), np.array(list(found.values()))[:, None])
        assert estimate[0] == pytest.approx(np.quantile(observations, q), rel=0.03)


def test_a_metric_keeps_its_bounds_and_another_does_not_get_them():
    grid = BucketGrid()
    assert on_grid(grid, [0.95], 5) == {0: 0, 0.840896: 0, 1: 1, math.inf: 1}
    later = on_grid(grid, [3.9], 5)
    assert later == {0: 0, 0.840896: 0, 1: 0, 3.36359: 0, 4: 1, math.inf: 1}
    assert list(on_grid(grid, [3.9], 5, "other")) == [0, 3.36359, 4, math.inf]


def test_absurd_observations_cost_one_bound_each():
    assert list(on_grid(BucketGrid(), [1e-300, 1e300], 3).values()) == [0, 1, 1, 2]


@pytest.mark.parametrize("temporality", [1, 2])
def test_an_slo_fires_when_latency_moves_to_new_bounds_and_not_before(temporality):
    def records():
        rng, seen = np.random.default_rng(0), np.empty(0)
        for row in range(200):
            fresh = rng.lognormal(math.log(0.9 if row >= 160 else 0.1), 0.3, 100)
            seen = np.append(seen, fresh) if temporality == 2 else fresh
            scale = 6 - row // 50
            indexes, counts = bucketed(seen, scale)
            dense = np.bincount((indexes - indexes[0]).astype(int), counts).tolist()
            point = {
                "startTimeUnixNano": (T + 15 * (row - 1 if temporality == 1 else -1)) * 10**9,
                "timeUnixNano": (T + 15 * row) * 10**9,
                "count": len(seen),
                "sum": seen.sum(),
                "scale": scale,
                "positive": {"offset": int(indexes[0]) - 1, "bucketCounts": dense},
            }
            data = {"aggregationTemporality": temporality, "dataPoints": [point]}
            scope = {"metrics": [{"name": "request.seconds", "exponentialHistogram": data}]}
            yield json.dumps({"resourceMetrics": [{"scopeMetrics": [scope]}]}).encode()

    slo = {"name": "p90", "series": "request_seconds", "quantile": 0.9, "above": 0.3}
    _, verdicts = replayed(records(), kafka={"format": "otlp-json"}, slos=[slo])
    assert len({verdict.id for verdict in verdicts}) == 1
    assert verdicts[0].onset == pytest.approx(T + 15 * 160, abs=15)
