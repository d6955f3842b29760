import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from tests.support.broker import Cluster, start_broker

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def broker(tmp_path):
    with start_broker(tmp_path) as process:
        yield process


@pytest.fixture
def cluster(request):
    """A broker of the test's own, or the real cluster that ROOTWARD_TEST_BROKER names."""
    address = os.environ.get("ROOTWARD_TEST_BROKER")
    return Cluster(address or f"127.0.0.1:{request.getfixturevalue('broker').port}")
