import numpy as np
import pytest
from scipy import signal, stats

from rootward.diagnose.departure import Deviations, Floors
from rootward.stats import shift


def test_the_distance_is_scipys_with_ties_and_gaps():
    rng = np.random.default_rng(0)
    normal, incident = rng.poisson(3, (30, 50)) * 1.0, rng.poisson(4, (30, 9)) * 1.0
    normal[rng.random(normal.shape) < 0.2] = incident[:, :2] = np.nan
    expected = stats.ks_2samp(normal, incident, axis=1, nan_policy="omit", method="asymp").statistic
    assert shift.ks_distance(np.sort(normal), np.sort(incident)) == pytest.approx(expected)


def test_discoveries_are_scipys():
    p_values = np.random.default_rng(0).random(200) ** 4
    expected = stats.false_discovery_control(p_values) <= shift.FALSE_DISCOVERY_RATE
    assert 0 < expected.sum() < 200
    assert shift.discoveries(p_values).tolist() == expected.tolist()


def p_values(values, normal_rows):
    normal, incident = np.split(values, [normal_rows], axis=1)
    batch = Deviations(normal, incident)
    return batch.departures(Deviations(normal[:1], incident[:1]), Floors(0, 0)).p_value


@pytest.mark.parametrize("memory", [0, 0.9])
@pytest.mark.parametrize("incident_rows", [3, 100])
def test_unchanged_series_are_seldom_significant(memory, incident_rows):
    noise = np.random.default_rng(0).normal(size=(2000, 400 + incident_rows))
    assert np.mean(p_values(signal.lfilter([1], [1, -memory], noise), 400) < 0.05) <= 0.05


def test_four_rows_out_of_range_are_significant():
    values = np.random.default_rng(0).normal(size=(50, 404))
    values[:, 400:] += 10
    assert p_values(values, 400).max() < 1e-3
