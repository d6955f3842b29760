"""What can go wrong in the shop."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    """What ails one service, at full strength."""

    slow_disk: float = 0.0
    """Extra time for each disk access, as a multiple of the usual."""
    busy_cpu: float = 0.0
    """The share of its spare CPU that something else takes."""
    errors: float = 0.0
    """The share of requests that fail."""
    leak: float = 0.0
    """Memory leaked, as a multiple of the usual. It builds up first, and ends in a restart."""
    bloat: float = 0.0
    """Memory taken at once, as a multiple of the usual."""
    evicted: float = 0.0
    """The share of its keys that a cache has lost."""
    slow_remote: float = 0.0
    """Extra time for each call to a third party, as a multiple of the usual."""


@dataclass(frozen=True)
class ShopScenario:
    description: str
    service: str
    """Where the fault is."""
    bystander: str
    """A service that no visitor waits for, which runs amok at about the same time."""
    fault: Fault


RUNAWAY_JOB = Fault(slow_disk=80, busy_cpu=0.99, errors=0.4, bloat=7)

SCENARIOS = {
    "slow-disk": ShopScenario(
        "The disk under the orders database slows down", "orders-db", "reports", Fault(slow_disk=90)
    ),
    "cpu-saturation": ShopScenario(
        "A runaway thread takes the catalog's CPU", "catalog", "thumbnails", Fault(busy_cpu=0.98)
    ),
    "payment-errors": ShopScenario(
        "The payment service fails nearly half its requests",
        "payment",
        "reports",
        Fault(errors=0.45),
    ),
    "memory-leak": ShopScenario(
        "The cart leaks memory until garbage collection stalls it",
        "cart",
        "thumbnails",
        Fault(leak=3),
    ),
    "cache-failure": ShopScenario(
        "The cache loses its keys, and the catalog's database takes the load",
        "cache",
        "reports",
        Fault(evicted=0.95),
    ),
    "slow-provider": ShopScenario(
        "The card provider behind the payment service slows down",
        "payment",
        "thumbnails",
        Fault(slow_remote=18),
    ),
}
