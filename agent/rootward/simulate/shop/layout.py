"""The shop's services, who calls whom, and its SLOs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

STEP = 15
VISITS_PER_SECOND = 120.0
MISS_RATIO = 0.08
"""Of cache lookups. The catalog reads its database once for each miss."""


@dataclass(frozen=True)
class ShopService:
    """Times are the seconds that one request needs when nothing else is waiting."""

    cpu: float
    cores: float
    megabytes: float
    calls: Mapping[str, float] = field(default_factory=dict)
    """The mean number of calls to each callee, for one request."""
    disk: float = 0.0
    remote: float = 0.0
    """Time spent on a third party that exports no metrics."""
    pool: int = 0
    """Connections to its database."""
    jobs_per_second: float = 0.0
    """Work that doesn't come from visitors."""


# Callers come before their callees.
SERVICES = {
    "web": ShopService(0.012, 4, 620, {"catalog": 0.8, "cart": 0.4, "checkout": 0.25}),
    "checkout": ShopService(0.015, 2, 480, {"cart": 1, "inventory": 1, "payment": 1, "orders": 1}),
    "catalog": ShopService(0.010, 3, 750, {"cache": 2, "catalog-db": 2 * MISS_RATIO}, pool=60),
    "cart": ShopService(0.010, 3, 350, {"cache": 1}),
    "inventory": ShopService(0.012, 1, 400, {"orders-db": 1}, pool=30),
    "payment": ShopService(0.008, 1, 300, remote=0.09),
    "orders": ShopService(0.010, 1, 520, {"orders-db": 2}, pool=50),
    "cache": ShopService(0.0006, 1, 2900),
    "catalog-db": ShopService(0.016, 2, 5200, disk=0.004),
    "orders-db": ShopService(0.005, 2, 7800, disk=0.005),
    "reports": ShopService(0.08, 8, 900, disk=0.01, jobs_per_second=6),
    "thumbnails": ShopService(0.04, 6, 450, disk=0.003, jobs_per_second=10),
}

CALLS = tuple((caller, callee) for caller, service in SERVICES.items() for callee in service.calls)

CONFIG: dict[str, Any] = {
    "step": f"{STEP}s",
    "slos": [
        {
            "name": "checkout-errors",
            "objective": 99.9,
            "bad": 'http_requests_total{service="web",code=~"5.."}',
            "total": 'http_requests_total{service="web"}',
        },
        {"name": "checkout-latency", "series": 'request_seconds{service="web"}', "above": 0.3},
    ],
}
