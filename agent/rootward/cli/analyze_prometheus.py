"""The history that `analyze --prometheus` asks for."""

import os
import time
from argparse import Namespace
from contextlib import closing

from rootward.api.prometheus import queried_metrics, range_around
from rootward.cli.analyze_arguments import PASSWORD_VARIABLE, TOKEN_VARIABLE
from rootward.cli.progress import progress
from rootward.config.values import Duration, Secret
from rootward.ingest.prometheus.client import Credentials, PrometheusApi
from rootward.model.errors import InputError
from rootward.model.naming import Naming
from rootward.tables.loading import LoadedMetrics
from rootward.tables.timestamps import Calendar


def fetch(
    arguments: Namespace, incident: float | None, calendar: Calendar, naming: Naming
) -> tuple[LoadedMetrics, str]:
    if not arguments.query:
        raise InputError("--prometheus needs a --query for the series to search")
    start, end = (
        None if written is None else calendar.moment(written, option)
        for option, written in (("--start", arguments.start), ("--end", arguments.end))
    )
    step = None if arguments.step is None else Duration.parse(arguments.step)
    span = range_around(incident, start, end, step, time.time())
    with (
        closing(PrometheusApi(arguments.prometheus, _credentials(arguments))) as api,
        progress("Querying Prometheus") as advance,
    ):
        return queried_metrics(api, arguments.query, arguments.outcome, span, naming, advance)


def _credentials(arguments: Namespace) -> Credentials:
    if ":" in (arguments.user or ""):
        raise InputError(f"--user takes the name alone; put the password in {PASSWORD_VARIABLE}")
    lines = [
        line
        for header in arguments.header
        for line in (_read(header[1:], "--header").splitlines() if header[:1] == "@" else [header])
        if line.strip()
    ]
    if not all(":" in line for line in lines):
        raise InputError("a header must be written as 'Name: value'")
    pairs = (line.split(":", 1) for line in lines)
    token, password = arguments.token_file, arguments.password_file
    return Credentials(
        token=(_read(token, "--token-file") if token else os.getenv(TOKEN_VARIABLE, "")).strip(),
        user=arguments.user,
        password=_read(password, "--password-file") if password else os.getenv(PASSWORD_VARIABLE),
        headers={name.strip(): value.strip() for name, value in pairs},
        ca_file=arguments.ca_file,
    )


def _read(path: str, option: str) -> str:
    try:
        return Secret({"file": path}).reveal()
    except InputError:
        # Without the path, as people paste the secret itself in its place.
        raise InputError(f"cannot read the file given to {option}") from None
