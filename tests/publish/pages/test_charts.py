import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from rootward.publish.pages import report_page
from rootward.publish.pages.chart import trace
from rootward.publish.pages.series_chart import SeriesCharts
from tests.publish.pages.reports import START, awkward_reports, shaped, small_report

AWKWARD = awkward_reports()


def outcome_chart(report):
    return SeriesCharts(report.chart_data, report.verdict).chart(report.verdict.outcome)


def points(path):
    """Across and up, from 0 to 1."""
    across, down = np.array(re.findall(r"[ML](-?\d+) (-?\d+)", path), float).T / 1000
    return across, 1 - down


def line(chart, style):
    return next(line.path for line in chart.lines if line.style == style)


def test_four_bad_rows_stand_out_after_six_normal_hours():
    chart = outcome_chart(small_report(normal=1440, incident=4))
    across, up = points(line(chart, "strong dots"))
    assert len(across) == 4
    assert across[-1] - across[0] > 0.12
    assert up.min() - chart.band[1] > 0.4
    assert [(mark.label, round(mark.at, 3)) for mark in chart.marks] == [
        ("onset", across[0]),
        ("alert", across[-1]),
    ]


def test_thinning_keeps_a_spike_and_a_dip_of_one_row():
    y = np.full(100_000, 0.5)
    y[31_337], y[31_340] = 1, 0
    across, up = points(trace(np.linspace(0, 1, len(y)), y))
    assert len(up) < 700
    assert (up.max(), up.min()) == (1, 0)
    assert across[up.argmax()] == 0.313


def test_a_gap_breaks_the_line_but_a_slower_scrape_does_not():
    assert line(outcome_chart(AWKWARD["gaps"]), "strong").count("M") == 2
    assert line(outcome_chart(AWKWARD["sparse"]), "strong").count("M") == 1


def test_the_band_of_a_series_that_moved_early_ends_at_its_own_onset():
    values = np.random.default_rng(0).normal(1, 0.01, 200) + (np.arange(200) >= 150)
    report = shaped(values, 190)
    early = replace(report.verdict.outcome, onset=START + 15 * 150)
    low, high = outcome_chart(replace(report, verdict=replace(report.verdict, outcome=early))).band
    assert high - low < 0.1


def test_the_band_is_the_middle_of_the_normal_rows_alone():
    description = outcome_chart(AWKWARD["earlier incident"]).description
    low, high = map(float, re.search(r"range is (\S+) ms to (\S+) ms", description).groups())
    assert (low, high) == pytest.approx((100 - 2.58 * 3, 100 + 2.58 * 3), abs=1.5)


def test_an_old_spike_is_named_and_does_not_flatten_the_incident():
    chart = outcome_chart(AWKWARD["old spike"])
    assert chart.note == "earlier values go up to 50 s"
    assert points(line(chart, "strong"))[1].max() - chart.band[1] > 0.3


def test_a_huge_peak_gets_a_log_scale():
    chart = outcome_chart(AWKWARD["huge peak"])
    assert chart.note == "log scale"
    assert np.median(points(line(chart, "strong"))[1]) - chart.band[1] > 0.04


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("gaps", ["0", "100 ms", "200 ms", "300 ms"]),
        ("bytes", ["0", "1 GiB", "2 GiB"]),
        ("negative", ["-0.1", "0", "0.1"]),
    ],
)
def test_labels_are_round_in_the_series_unit(name, labels):
    assert [tick.label for tick in outcome_chart(AWKWARD[name]).y_ticks] == labels


@settings(max_examples=200)
@given(
    st.lists(st.floats(-1e300, 1e300) | st.sampled_from([np.nan, np.inf]), min_size=1, max_size=40),
    st.sampled_from([0.001, 1, 15, 86400]),
    st.data(),
)
def test_any_values_are_drawn_within_the_frame(values, step, data):
    onset = data.draw(st.integers(0, len(values) - 1))
    report = shaped(values, onset, times=START + step * np.arange(len(values)))
    assert not re.search(r'"-?(nan|inf)', report_page(report))
    if chart := outcome_chart(report):
        assert all(0 <= tick.at <= 1 for tick in [*chart.x_ticks, *chart.y_ticks, *chart.marks])
        assert len({tick.label for tick in chart.y_ticks}) == len(chart.y_ticks) > 0
        for across, up in (points(line.path) for line in chart.lines):
            assert 0 <= across.min() <= across.max() <= 1
            assert 0 <= up.min() <= up.max() <= 1
