"""The options of `survival`."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import get_args

from rootward.cli.analyze_arguments import DECIMAL_MARKS
from rootward.survival.options import GraphMethod, HazardModel


def add_survival(survival: ArgumentParser) -> None:
    add = survival.add_argument
    add("file", type=Path, metavar="FILE", help="a table with one row for each unit")
    add("--duration", required=True, metavar="COL", help="each unit's age when last observed")
    add("--event", required=True, metavar="COL", help="1 if it then failed, 0 if not")
    add("--entry", metavar="COL", help="its age when it came under observation (0)")
    add("--at", type=float, metavar="T", help="the age of interest (the median age at failure)")
    add("--unit", default="unit", metavar="NOUN", help="what to call a row, such as disk")
    add("--report", type=Path, metavar="FILE", help="also write a web page with the pictures")
    add("--method", choices=get_args(GraphMethod), default="lifetimes")
    add("--model", choices=get_args(HazardModel), default="cox")
    add("--decimal", choices=DECIMAL_MARKS, help="for numbers such as 1,234")
    add("--encoding", default="utf-8", metavar="NAME", help="if not UTF-8, and with no BOM")

    add = survival.add_argument_group("what you know (each may be repeated)").add_argument
    for option, purpose in (
        ("--categorical", "numbers that are codes and not quantities"),
        ("--ignore", "leave out, such as anything recorded after the failure"),
    ):
        add(option, action="append", default=[], metavar="COL[,COL]", help=purpose)
    for option, purpose in (
        ("--require", "A causes B"),
        ("--forbid", "A does not cause B directly"),
    ):
        add(option, action="append", default=[], type=_arrow, metavar="'A->B'", help=purpose)


def _arrow(text: str) -> tuple[str, str]:
    cause, _, effect = map(str.strip, text.replace("→", "->").partition("->"))
    if not cause or not effect:
        raise ArgumentTypeError(f"write an edge as 'cause->effect', in quotes, not {text!r}")
    return cause, effect
