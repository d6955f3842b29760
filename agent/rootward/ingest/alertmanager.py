"""Alertmanager's webhook, version 4."""

from datetime import datetime
from typing import Annotated, Literal, NamedTuple

import msgspec

from rootward.model.alert import COMPANION_NAME, Alert
from rootward.model.errors import InputError
from rootward.model.series import plain_name

_Labels = Annotated[dict[str, str], msgspec.Meta(max_length=100)]


class _Alert(msgspec.Struct, rename="camel"):
    status: Literal["firing", "resolved"]
    labels: _Labels
    starts_at: Annotated[datetime, msgspec.Meta(tz=True)]
    annotations: _Labels | None = None


class _Message(msgspec.Struct):
    alerts: list[_Alert]


class Notice(NamedTuple):
    alert: Alert
    firing: bool


def notices_in(body: bytes) -> list[Notice]:
    """Leaves out the agent's own companion alerts, which a catch-all route sends back to it."""
    try:
        message = msgspec.json.decode(body, type=_Message)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not an Alertmanager webhook: {error}") from None
    return [
        Notice(
            Alert(
                {plain_name(key): value for key, value in found.labels.items()},
                found.starts_at.timestamp(),
                (found.annotations or {}).get("rootward_outcome"),
            ),
            found.status == "firing",
        )
        for found in message.alerts
        if found.labels.get("alertname") != COMPANION_NAME
    ]
