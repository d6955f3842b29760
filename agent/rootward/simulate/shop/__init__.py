"""A simulated shop with a fault in it, as Prometheus would have scraped it."""

from rootward.model.errors import InputError, suggest
from rootward.simulate.shop.layout import CALLS, CONFIG
from rootward.simulate.shop.recording import Recording
from rootward.simulate.shop.scenarios import SCENARIOS, ShopScenario

__all__ = ["CALLS", "CONFIG", "SCENARIOS", "Recording", "ShopScenario", "simulate"]

NEW_YEAR_AFTERNOON = 1767279600.0
"""2026-01-01 15:00 UTC."""


def simulate(scenario: str, seed: int, end: float = NEW_YEAR_AFTERNOON) -> Recording:
    """Healthy hours, the scenario's fault and the recovery, up to `end` in Unix seconds."""
    if scenario not in SCENARIOS:
        raise InputError(f"no scenario is named {scenario!r}{suggest(scenario, SCENARIOS)}")
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    # Imported here so that listing the scenarios doesn't load numpy.
    from rootward.simulate.shop.scrape import record

    return record(SCENARIOS[scenario], seed, int(end))
