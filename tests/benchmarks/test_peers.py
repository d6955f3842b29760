import math

import pandas as pd
import pytest

from benchmarks.cases import Case
from benchmarks.peers import prism, prism_scores


def test_prism_scores_a_table_as_worked_out_by_hand():
    table = {
        "time": [0, 1, 2, 3],
        # Mean 2, deviation 1: the shift is 7.
        "web/latency": [1, 3, 8, 10],
        # Only the greater of the two resources counts, so I is 5, and E is 3.
        "db/CpuUsage": [1, 3, 7, 7],
        "db/memory": [1, 3, 4, 4],
        "db/latency": [4, 6, 2, 2],
        # A flat series is measured by its level, and the gap takes the value before it.
        "cache/sockets": [4, 4, 12, None],
        # Gaps with nothing before them are zero, and a level of zero counts as 1.
        "queue/errors": [None, None, 3, 3],
    }
    case = Case("", pd.DataFrame(table), "web/latency", 2, frozenset(), ())
    sums = {"db": 8, "web": 7, "queue": 3, "cache": 2}
    expected = {service: total - math.log(1 + total) for service, total in sums.items()}
    assert prism_scores(case).to_dict() == pytest.approx(expected)
    assert prism()(case) == list(sums)
