"""The options of `analyze`."""

from argparse import ArgumentParser
from pathlib import Path
from typing import get_args

from rootward.methods import AncestorStep, Method


def add_analysis(analyze: ArgumentParser) -> None:
    analyze.add_argument("file", type=Path, metavar="FILE", help="a time column, then the series")
    analyze.add_argument("--outcome", required=True, metavar="NAME", help="the column to explain")
    analyze.add_argument(
        "--incident-start",
        metavar="TIME",
        help="Unix seconds or ISO 8601; searched for if left out",
    )
    analyze.add_argument("--graph", type=Path, metavar="FILE", help="a CSV of caller,callee")
    analyze.add_argument("--method", choices=get_args(Method), default="auto")
    analyze.add_argument(
        "--ancestors",
        choices=get_args(AncestorStep),
        default="pairwise",
        help="how the causal order is found",
    )
