import numpy as np
import pandas as pd
import pytest

from rootward.model.naming import Naming
from rootward.tables.files import read_table
from rootward.tables.loading import metrics_of
from rootward.tables.table import Table
from rootward.tables.time_column import is_time_name
from rootward.tables.timestamps import Calendar


class Read:
    def __init__(self, loaded):
        window = loaded.window
        self.times, self.series = window.times.tolist(), {one.name: one for one in window.series}
        self.values = dict(zip(self.series, window.read(np.arange(len(self.series))), strict=True))
        self.skipped, self.notes = loaded.losses.skipped, " ".join(loaded.losses.notes)

    def has(self, expected):
        assert sorted(self.values) == sorted(expected)
        for name, values in expected.items():
            np.testing.assert_allclose(self.values[name], values, err_msg=name)
        return True


@pytest.fixture
def read(tmp_path):
    """Reads a DataFrame, or the text or bytes of a file."""

    def reading(source, zone=None, order=None, **options):
        if isinstance(source, pd.DataFrame):
            table = Table(source)
        else:
            path = tmp_path / "table"
            path.write_bytes(source.encode() if isinstance(source, str) else source)
            table = read_table(path, is_time_name, **options)
        return Read(metrics_of(table, Calendar(zone, order), Naming()))

    return reading
