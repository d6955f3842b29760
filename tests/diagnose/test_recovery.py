import numpy as np
import pytest

from rootward.diagnose.recovery import recovered_at
from rootward.model.objective import Objective
from tests.support.notifying import found

NAN = np.nan


@pytest.mark.parametrize(
    ("values", "objective", "row"),
    [
        ([0.9, 0.9, 0.1, 0.1], None, 2),
        ([0.9, 0.9, 0.1], None, None),
        ([0.9, 0.9, NAN, NAN, NAN], None, None),
        ([0.9, 0.1, 0.1, 0.9, 0.9, 0.1, 0.1], None, 5),
        ([0.9, 0.9, 0.1, 0.1, 0.9, 0.1, 0.1], None, 2),
        ([0.9, 0.9, 0.1, 0.1, 0.9], None, None),
        ([0.9, 0.9, 0.4, 0.4, 0.1, 0.1], Objective(above=0.3), 4),
        ([0.9, 0.9, 0.4, 0.4, 0.1, 0.1], Objective(percent=95), 4),
    ],
)
def test_an_outage_ends_after_its_last_run_of_bad_rows(values, objective, row):
    verdict = found(onset=0, objective=objective)
    assert recovered_at(np.arange(len(values)), np.array(values), verdict) == row
