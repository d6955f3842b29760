from datetime import UTC, datetime


def webhook(labels, started, status="firing", annotations=None):
    """The body that Alertmanager posts for one alert."""
    alert = {
        "status": status,
        "labels": labels,
        "annotations": annotations or {},
        "startsAt": datetime.fromtimestamp(started, UTC).isoformat(),
        "endsAt": "0001-01-01T00:00:00Z",
        "fingerprint": "0a1b2c3d4e5f6071",
    }
    return {"version": "4", "status": status, "receiver": "rootward", "alerts": [alert]}
