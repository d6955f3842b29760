"""The commands and their options."""

from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn, get_args

from rootward.methods import AncestorStep, Method
from rootward.simulate.shop import SCENARIOS


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def parser() -> ArgumentParser:
    root = _Parser(prog="rootward", description="Ranks the root causes of an SLO breach.")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *, config: bool, json: bool) -> ArgumentParser:
        added = commands.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        if config:
            added.add_argument("--config", type=Path, required=True, metavar="FILE")
        if json:
            added.add_argument("--json", action="store_true", help="print JSON alone")
        return added

    demo = command("demo", "find the fault in a simulated shop", config=False, json=True)
    demo.add_argument("--scenario", choices=SCENARIOS, default=next(iter(SCENARIOS)))
    demo.add_argument("--seed", type=int, default=0)
    demo.add_argument("--kafka", metavar="HOST:PORT", help="go through this broker")

    command("run", "watch the topics and publish verdicts", config=True, json=True)

    check = command("check", "validate a config", config=True, json=True)
    check.add_argument(
        "--connect", action="store_true", help="sample the topics and show what each SLO matches"
    )

    analyze = command("analyze", "give one verdict from a table", config=False, json=True)
    _add_analysis(analyze)

    replay = command("replay", "run a recording through the agent", config=True, json=True)
    replay.add_argument("file", type=Path, metavar="FILE", help="record values, one on each line")
    return root


def _add_analysis(analyze: ArgumentParser) -> None:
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
