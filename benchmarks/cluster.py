"""What the agent says of simulated incidents, with nothing configured but the SLOs.

python -m benchmarks.cluster --runs 200          # random clusters, with each sort of fault
python -m benchmarks.cluster --runs 50 --shop    # the demo's scenarios
"""

import argparse
import logging
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_table
from rootward.model.verdict import RankedService, Verdict
from rootward.simulate.cluster.faults import Truth
from rootward.simulate.cluster.random_faults import FAULTS
from rootward.simulate.cluster.runs import random_run, shop_run
from rootward.simulate.cluster.shop import SCENARIOS
from tests.support.cluster import verdicts_of

FIRST_SEED = 1000
"""The weights are fitted to lower seeds."""
HEALTHY = "none"
EVER_WRONG = "Wrong in any revision"
COLUMNS = ("Right", "Wrong", "No answer", "No incident", "Right finding", "Right slice", EVER_WRONG)


class Result(NamedTuple):
    truth: Truth | None
    columns: list[str]
    wrongly_blamed: list[str]


def judged(verdicts: Sequence[Verdict], truth: Truth | None) -> Result:
    """By the first incident's last word. A wrong cause counts in any place of any verdict."""
    if not verdicts:
        return Result(truth, ["No incident"], [])
    causes = (entry for one in verdicts for entry in one.ranking if entry.role == "cause")
    wrong = sorted({f"{one.kind} {one.service}" for one in causes if not _is_right(one, truth)})
    last = [verdict for verdict in verdicts if verdict.id == verdicts[0].id][-1]
    return Result(truth, _columns(last, truth) + [EVER_WRONG] * bool(wrong), wrong)


def _columns(verdict: Verdict, truth: Truth | None) -> list[str]:
    if verdict.status != "found":
        return ["No answer"]
    if not _is_right(first := verdict.ranking[0], truth):
        return ["Wrong"]
    return [
        "Right",
        *["Right finding"] * (first.finding == truth.finding),
        *["Right slice"] * (_values(first.slice) == _values(truth.slice)),
    ]


def _is_right(entry: RankedService, truth: Truth | None) -> bool:
    return truth is not None and (entry.kind, entry.service) == (truth.kind, truth.service)


def _values(part: Mapping[str, str] | None) -> set[str]:
    """Each exporter has its own name for the label, and a span's name has the method too."""
    return {value.removeprefix("GET ") for value in (part or {}).values()}


def _result(arguments: argparse.Namespace, name: str, seed: int) -> Result:
    logging.disable(logging.WARNING)
    with threadpool_limits(1):
        if arguments.shop:
            run = shop_run(name, seed)
        else:
            size = arguments.sizes[seed % len(arguments.sizes)]
            run = random_run(None if name == HEALTHY else name, seed, size, mesh=arguments.mesh)
        return judged(verdicts_of(run), run.truth)


def _row(results: Sequence[Result]) -> list[str]:
    counts = Counter(column for one in results for column in one.columns)
    return [str(len(results)), *(str(counts[column]) for column in COLUMNS)]


def _share(column: str, results: Sequence[Result]) -> list[str]:
    count = sum(column in one.columns for one in results)
    return [f"{count} of {len(results)}", f"{count / len(results):.1%}" if results else "-"]


def report(names: Sequence[str], results: Sequence[Result]) -> None:
    by_fault, rows = defaultdict(list), {}
    for name, result in zip(names, results, strict=True):
        by_fault[name].append(result)
    for name, own in by_fault.items():
        blamed = sorted({entity for one in own for entity in one.wrongly_blamed})
        rows[name] = [*_row(own), ", ".join(blamed)]
    faulty = [one for one in results if one.truth]
    rows["All faults"] = [*_row(faulty), ""]
    print_table("Fault", ["Runs", *COLUMNS, "Wrongly blamed"], rows)
    shares = {column: _share(column, faulty) for column in ("Right", "Right finding", EVER_WRONG)}
    sliced = [one for one in faulty if one.truth.slice]
    shares["Right slice, where the fault has one"] = _share("Right slice", sliced)
    print_table("Of the runs with a fault", ["Runs", "Share"], shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=200, help="spread evenly over the faults")
    parser.add_argument("--healthy", type=int, default=10, help="more runs, with no fault")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--sizes", type=int, nargs="+", default=(6, 10, 14), help="in services")
    parser.add_argument("--mesh", choices=["istio", "otel"], help="default: by the seed")
    parser.add_argument("--shop", action="store_true", help="the demo's; has no --healthy runs")
    parser.add_argument("--faults", nargs="+", metavar="NAME")
    arguments = parser.parse_args()
    known = list(SCENARIOS if arguments.shop else FAULTS)
    faults = arguments.faults or known
    if unknown := set(faults) - set(known):
        parser.error(f"no such fault: {', '.join(sorted(unknown))}")
    # A fault's seeds are consecutive, so that it meets each size and each sort of bystander.
    names = [faults[run * len(faults) // arguments.runs] for run in range(arguments.runs)]
    names += [] if arguments.shop else [HEALTHY] * arguments.healthy
    seeds = range(arguments.first_seed, arguments.first_seed + len(names))
    with ProcessPoolExecutor() as pool:
        report(names, list(pool.map(partial(_result, arguments), names, seeds)))


if __name__ == "__main__":
    main()
