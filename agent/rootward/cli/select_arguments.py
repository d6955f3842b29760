"""The options of `select`."""

from argparse import ArgumentParser
from pathlib import Path

from rootward.cli.analyze_arguments import DECIMAL_MARKS


def add_selection(select: ArgumentParser) -> None:
    add = select.add_argument
    add("file", type=Path, metavar="FILE", help="a table with one column for each variable")
    add("--outcome", required=True, metavar="NAME", help="the column to predict")
    add = select.add_mutually_exclusive_group(required=True).add_argument
    add("--k", type=int, metavar="N", help="the N best features (CFP)")
    add("--target", type=Path, metavar="FILE", help="the features that hold in this table (SCFE)")
    add = select.add_argument_group("where a file is ambiguous").add_argument
    add("--decimal", choices=DECIMAL_MARKS, help="for numbers such as 1,234")
    add("--encoding", default="utf-8", metavar="NAME", help="if not UTF-8, and with no BOM")
