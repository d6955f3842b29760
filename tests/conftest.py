import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from tests.support.broker import Cluster, start_broker

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers(config):
    """Two for each core, since a test that starts processes mostly waits for them."""
    per_core = 1 if config.option.markexpr == "not process" else 2
    return min(per_core * os.cpu_count(), 8)


def pytest_collection_modifyitems(items):
    """The long tests go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.get_closest_marker("process") is None)


@pytest.fixture
def broker(tmp_path):
    with start_broker(tmp_path) as process:
        yield process


@pytest.fixture
def cluster(request):
    """A broker of the test's own, or the real cluster that ROOTWARD_TEST_BROKER names."""
    address = os.environ.get("ROOTWARD_TEST_BROKER")
    return Cluster(address or f"127.0.0.1:{request.getfixturevalue('broker').port}")
