import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rootward.tables.numbers import NotNumbersError, read_numbers


def numbers(cells, name="x", decimal=None):
    return read_numbers(pd.Series(cells), name, decimal)[0]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["950 ms", "1.2 s", "2 mins", "5 µs", "0"], [0.95, 1.2, 120, 5e-6, 0]),
        (["3 GiB", "512 MiB", "2 kB", "7 B"], [3 * 2**30, 2**29, 2000, 7]),
        (["5%", "12.5 %"], [0.05, 0.125]),
        (["950", "1.20 K", "3 Mil"], [950, 1200, 3e6]),
        (["12 req/s", "1.5K req/s"], [12, 1500]),
        (["1,5 s", "1.200 ms"], [1.5, 1.2]),
        (["1,234.5", "1,234", "12,34,567"], [1234.5, 1234, 1234567]),
        (["1\u202f234,5", "1'234", "0,123"], [1234.5, 1234, 0.123]),
        (["(2.5)", "2.5-", "\u22122.5", "\uff11\uff12"], [-2.5, -2.5, -2.5, 12]),
        (["1", "N/A", "#DIV/0!", "-", None, "TRUE"], [1, *[np.nan] * 4, 1]),
        (["1.5", "2.5", "1,5", "1.2.3"], [1.5, 2.5, np.nan, np.nan]),
    ],
)
def test_spellings(cells, expected):
    np.testing.assert_allclose(numbers(cells), expected)


def test_values_take_the_unit_that_the_name_promises():
    np.testing.assert_allclose(numbers(["950 ms", "1.2 s"], "web/wait_ms"), [950, 1200])
    np.testing.assert_allclose(numbers(["5%"], "cpu_percent"), [5])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["3 furlongs", "4 furlongs"], "'furlongs' is not known"),
        (["950 ms", "3 GiB"], "do not convert.*950 ms.*3 GiB"),
        (["950", "1.2 s"], "do not convert"),
        (["up", "down", "1"], "text"),
    ],
)
def test_units_are_never_just_stripped(cells, expected):
    with pytest.raises(NotNumbersError, match=expected):
        numbers(cells)


@given(
    st.lists(st.integers(-(10**12), 10**12), min_size=1),
    st.sampled_from([",.", ".,", " ,", "\xa0,", "'."]),
)
def test_any_locale_round_trips(cents, marks):
    values = np.array(cents) / 100
    cells = [f"{value:,.2f}".translate(str.maketrans(",.", marks)) for value in values]
    np.testing.assert_allclose(numbers(cells), values)
