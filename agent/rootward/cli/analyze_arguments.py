"""The options of `analyze`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Literal, get_args

from rootward.model.methods import AncestorStep, Method

TOKEN_VARIABLE, PASSWORD_VARIABLE = "ROOTWARD_PROMETHEUS_TOKEN", "ROOTWARD_PROMETHEUS_PASSWORD"
DECIMAL_MARKS: dict[str, Literal[".", ","]] = {"point": ".", "comma": ","}


def add_analysis(analyze: ArgumentParser) -> None:
    source = analyze.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="CSV, Parquet or a saved Prometheus reply",
    )
    source.add_argument("--prometheus", metavar="URL", help="query this server instead")
    add = analyze.add_argument
    add("--outcome", required=True, metavar="NAME", help="the series to explain")
    add("--incident-start", metavar="TIME", help="Unix or ISO 8601; searched for if left out")
    add("--timezone", metavar="ZONE", help="for times with no zone, such as Europe/Berlin (UTC)")
    add("--graph", type=Path, metavar="FILE", help="a CSV of caller,callee")
    add("--context", type=Path, metavar="FILE", help="the JSON file of a report's download")
    add(
        "--service-label",
        action="append",
        default=[],
        metavar="LABEL",
        help="the label that names a series' service",
    )
    add("--report", type=Path, metavar="FILE", help="also write a web page with the charts")
    add("--method", choices=get_args(Method), default="auto")
    add(
        "--ancestors",
        choices=get_args(AncestorStep),
        help="how the causal order is found (default: pairwise; regression for crrc-paper)",
    )
    _add_spellings(analyze)
    _add_prometheus(analyze)


def _add_spellings(analyze: ArgumentParser) -> None:
    add = analyze.add_argument_group("where a file is ambiguous").add_argument
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="for dates such as 01/02/2026")
    add("--decimal", choices=DECIMAL_MARKS, help="for numbers such as 1,234")
    add("--encoding", default="utf-8", metavar="NAME", help="if not UTF-8, and with no BOM")


def _add_prometheus(analyze: ArgumentParser) -> None:
    add = analyze.add_argument_group("with --prometheus").add_argument
    add(
        "--query",
        action="append",
        default=[],
        metavar="PROMQL",
        help="the series to search, as EXPRESSION or name=EXPRESSION; may be repeated",
    )
    add("--start", metavar="TIME", help="by default 6 hours before the incident start")
    add("--end", metavar="TIME", help="by default 15 minutes after it, or now")
    add("--step", metavar="DURATION", help="by default 15s, or more for a long range")
    add("--token-file", metavar="FILE", help=f"a bearer token; or set {TOKEN_VARIABLE}")
    add("--user", metavar="NAME", help="for basic authentication")
    add("--password-file", metavar="FILE", help=f"its password; or set {PASSWORD_VARIABLE}")
    add(
        "--header",
        action="append",
        default=[],
        metavar="'NAME: VALUE'",
        help="such as a tenant id; @FILE reads one from each line",
    )
    add("--ca-file", type=Path, metavar="FILE", help="the authority of the server's certificate")
