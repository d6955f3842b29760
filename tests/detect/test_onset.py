from dataclasses import replace

import numpy as np
import pytest

from rootward.baseline.window import Window
from rootward.detect.onset import find_onset
from rootward.model.series import Series

STEP = 15.0
ROWS = 1440


def window_of(*columns):
    series = [Series(f"s{i}/m", f"s{i}", "m") for i in range(len(columns))]
    return Window.of(STEP * np.arange(len(columns[0])), series, np.array(columns, float))


def steady(rng):
    return rng.normal(100, 2, ROWS)


def late_alert(rng):
    ratio = np.where(np.arange(ROWS) < 1260, 0.0003, 0.02)
    return rng.binomial(300, ratio) / 300, 1260, 2


def slow_ramp(rng):
    return steady(rng) + np.clip(np.arange(ROWS) - 1140, 0, None) * 0.2, 1140, 45


def earlier_spike(rng):
    values = steady(rng)
    values[900:906] += 500
    values[1400:] += 20
    return values, 1400, 1


def daily_cycle(rng):
    values = steady(rng) + 30 * np.sin(np.arange(ROWS) / 5760 * 2 * np.pi + rng.uniform(0, 7))
    values[1430:] *= 2
    return values, 1430, 0


def gaps(rng):
    values = steady(rng)
    values[1300:] += 30
    values[rng.random(ROWS) < 0.2] = np.nan
    values[500:700] = np.nan
    return values, 1300, 4


def fall(rng):
    values = 100 - rng.binomial(1, 0.05, ROWS) * 0.1
    values[1420:] -= rng.uniform(2, 5, 20)
    return values, 1420, 1


def flag(rng):
    return (np.arange(ROWS) >= 1000).astype(float), 1000, 0


def wider_swings(rng):
    values = steady(rng)
    values[1300:] = rng.normal(100, 10, 140)
    return values, 1300, 12


def two_rows(rng):
    values = steady(rng)
    values[-2:] *= 2
    return values, ROWS - 2, 0


def most_of_the_table(rng):
    values = steady(rng)
    values[400:] += 15
    return values, 400, 1


def two_stages(rng):
    values = steady(rng)
    values[1380:] += 20
    values[1420:] += 500
    return values, 1380, 1


def old_harmless_step(rng):
    values = steady(rng)
    values[600:] += 20
    values[1436:] += 200
    return values, 1436, 0


def steepening_ramp(rng):
    return steady(rng) + 5 * np.expm1(np.clip(np.arange(ROWS) - 1260, 0, None) / 30), 1260, 30


def errors_at_low_traffic(rng):
    return rng.binomial(15, np.where(np.arange(ROWS) < 1260, 0.0005, 0.02)) / 15, 1260, 20


def after_a_mild_drift(rng):
    values = steady(rng)
    values[1100:] -= 5
    values[1200] = 0
    values[-2:] += 40
    return values, ROWS - 2, 0


SHAPES = [
    steepening_ramp,
    errors_at_low_traffic,
    two_stages,
    old_harmless_step,
    late_alert,
    slow_ramp,
    earlier_spike,
    daily_cycle,
    gaps,
    fall,
    flag,
    wider_swings,
    two_rows,
    most_of_the_table,
]


@pytest.mark.parametrize("alert", [STEP * (ROWS - 1), None])
@pytest.mark.parametrize("shape", SHAPES)
def test_onset_is_near_the_true_start(shape, alert):
    for seed in range(5):
        values, start, tolerance = shape(np.random.default_rng(seed))
        assert find_onset(window_of(values), 0, alert) == pytest.approx(start, abs=tolerance)


def test_what_set_off_the_alert_wins_over_an_older_drift():
    values, start, _ = after_a_mild_drift(np.random.default_rng(0))
    assert find_onset(window_of(values), 0, STEP * (ROWS - 1)) == start


def test_the_morning_climb_is_not_the_onset_of_an_evening_alert():
    values = np.interp(np.arange(240), [40, 130], [20, 60]) + np.random.default_rng(0).random(240)
    values[236:] += 15
    window = replace(window_of(values), times=300.0 * np.arange(240))
    assert find_onset(window, 0, window.times[-1]) == 236


@pytest.mark.parametrize("alert", [STEP * 802, STEP * 850, None])
def test_an_incident_that_is_over_is_still_found(alert):
    values = steady(np.random.default_rng(0))
    values[800:840] += 30
    assert find_onset(window_of(values), 0, alert) == 800


@pytest.mark.parametrize("later", [900, 1200])
def test_a_larger_change_after_the_alert_does_not_move_the_onset(later):
    values = steady(np.random.default_rng(0))
    values[800:] += 20
    values[later:] += 2000
    assert find_onset(window_of(values), 0, STEP * 805) == 800


def test_the_onset_follows_an_earlier_incident():
    values = steady(np.random.default_rng(0))
    values[1000:1400] += 50
    values[1403:] += 50
    normal = np.ones(ROWS, bool)
    normal[1000:1400] = False
    window = replace(window_of(values), normal=normal)
    assert find_onset(window, 0, STEP * 1404) == 1403


@pytest.mark.parametrize(
    "values", [[], [1.0], [np.nan] * 50, [3.0] * 50, [1, 1, 9], [np.inf] * 20 + [0.0] * 20]
)
@pytest.mark.parametrize("alert", [None, -1.0, 1e9])
def test_no_onset_without_a_change_to_see(values, alert):
    assert find_onset(window_of(values), 0, alert) is None


def test_noise_has_no_onset():
    for seed in range(20):
        assert find_onset(window_of(steady(np.random.default_rng(seed))), 0, None) is None


@pytest.mark.parametrize("scale", [1e-200, -1.0, 1e200])
def test_scale_and_order_do_not_matter(scale):
    rng = np.random.default_rng(0)
    values, other = slow_ramp(rng)[0], steady(rng)
    expected = find_onset(window_of(values, other), 0, None)
    assert find_onset(window_of(other, values * scale), 1, None) == expected


def noisy_system(rng, series, changed):
    """The outcome's own change, at row 1000, is lost in its noise."""
    values = rng.normal(0, 1, (series, ROWS))
    values[0, 1000:] += 0.1
    values[1 : 1 + changed, 1000:] += 4
    values[-1], values[-2], values[-3] = 7.0, np.nan, rng.normal(0, 1, ROWS).cumsum()
    return values


@pytest.mark.parametrize("series", [20, 1000])
def test_other_series_place_a_change_that_the_outcome_cannot(series):
    rng = np.random.default_rng(0)
    values = noisy_system(rng, series, changed=3)
    values[rng.random(values.shape) < 0.05] = np.nan
    onset = find_onset(window_of(*values), 0, None)
    assert onset == pytest.approx(1000, abs=2)
    rescaled = values[::-1] * 10.0 ** rng.integers(-100, 100, (series, 1))
    assert find_onset(window_of(*rescaled), series - 1, None) == onset


def test_other_series_sharpen_a_slight_change_of_the_outcome():
    for seed in range(10):
        values = noisy_system(np.random.default_rng(seed), 20, changed=3)
        values[0, 1000:] *= 1.4
        assert find_onset(window_of(*values), 0, None) == pytest.approx(1000, abs=2)


def test_a_system_that_only_drifts_has_no_onset():
    values = noisy_system(np.random.default_rng(0), 50, changed=0)
    assert find_onset(window_of(*values), 0, None) is None


def test_a_louder_bystander_does_not_move_a_clear_onset():
    values = noisy_system(np.random.default_rng(0), 20, changed=10)
    values[0, 1020:] += 10
    assert find_onset(window_of(*values), 0, None) == 1020
