"""The fitted numbers that turn features into probabilities."""

from functools import cache
from importlib.resources import files

import msgspec


class Weights(msgspec.Struct, frozen=True):
    features: dict[str, float]
    """Of a softmax over one incident's candidates, by the names in `features.py`."""
    unmonitored: float
    """The score, in that softmax, of a cause that no series shows."""
    confidence: dict[str, dict[str, float]]
    """By the models and terms in `confidence.py`."""

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


@cache
def shipped() -> Weights:
    text = files("rootward.diagnose").joinpath("weights.json").read_bytes()
    return msgspec.json.decode(text, type=Weights)
