"""The live agent on real services: quiet minutes, then every fault in every service.

Each fault of a store comes twice.

python -m benchmarks.testbed run FOLDER      33 minutes; saves the run there and scores it
python -m benchmarks.testbed score FOLDER    scores the saved runs again, by replay
"""

import argparse
import random
import signal
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from rootward.baseline.window import Window
from tests.testbed.agreement import CHECKS, differences
from tests.testbed.layout import NOISY, SERVICES
from tests.testbed.rig import SERVICE_FAULTS, STORE_FAULTS, rig
from tests.testbed.runs import Fault, Run, top_of

FAULT_SECONDS, GAP_SECONDS = 20, 30
KINDS = [*SERVICE_FAULTS, *STORE_FAULTS]
TARGETS = [name for name in SERVICES if name != NOISY]


def run_live(folder: Path, quiet_minutes: float, kinds: list[str], services: list[str]) -> Path:
    faults = [*product(SERVICE_FAULTS, services), *STORE_FAULTS.items(), *STORE_FAULTS.items()]
    plan = [(kind, service) for kind, service in faults if kind in kinds]
    random.shuffle(plan)
    # As on Ctrl-C, the fault is undone and the servers are stopped.
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}.run"
    longest = quiet_minutes * 60 + len(plan) * (FAULT_SECONDS + GAP_SECONDS) + 300
    with tempfile.TemporaryDirectory() as scratch, rig(Path(scratch), longest) as testbed:
        time.sleep(quiet_minutes * 60)
        for kind, service in plan:
            print(f"{time.strftime('%X')} {kind} in {service}", flush=True)
            testbed.inject(kind, service, FAULT_SECONDS)
            time.sleep(GAP_SECONDS - 8)
            # Saving after each fault keeps most of a run that is cut short.
            testbed.run().save(path)
            time.sleep(max(0, testbed.faults[-1].end + GAP_SECONDS - time.time()))
    return path


def outcome(fault: Fault, verdicts: list[dict]) -> tuple[str, list[bool]]:
    """A table row, and whether the service is named at once, named last, and ranked first."""
    revisions = fault.revisions(verdicts)
    if not revisions:
        return "no incident | | |", [False] * 3
    first, last = revisions[0], revisions[-1]
    marks = [fault.is_named_by(first), fault.is_named_by(last), top_of(last) == fault.service]
    answers = (f"{top_of(verdict) or '-'} ({verdict['status']})" for verdict in (first, last))
    delay = first["alerted"] - fault.start
    return f"{first['slo']} after {delay:.0f} s | {' | '.join(answers)} | {last['reason']}", marks


def print_verdicts(title: str, run: Run, verdicts: list[dict]) -> None:
    print(f"\n## {title}\n")
    print("| Right | Wrong `found` | Fault | Trigger | First answer | Last answer | Reason |")
    print("|---" * 7 + "|")
    totals = np.zeros(4, int)
    for fault in run.faults:
        row, marks = outcome(fault, verdicts)
        wrong = ", ".join(sorted(fault.wrongly_found(verdicts)))
        totals += [*marks, bool(wrong)]
        right = "yes" if marks[1] else "NO"
        print(f"| {right} | {wrong} | {fault.kind} in {fault.service} | {row} |")
    first, last, ranked, misled = totals
    print(f"\nOf {len(run.faults)} faults: named {last}, at once {first}, ranked first {ranked}.")
    print(f"Faults with a wrong `found` in any revision of any of their incidents: {misled}.")
    stray = {v["id"]: v["alerted"] for v in verdicts if not any(f.covers(v) for f in run.faults)}
    quiet = sum(alerted < run.faults[0].start for alerted in stray.values())
    minutes = (run.faults[0].start - run.started) / 60
    print(
        f"Incidents in {minutes:.0f} quiet minutes: {quiet}; between faults: {len(stray) - quiet}."
    )


def print_agreement(run: Run, window: Window) -> None:
    print("\n| Check | Points | Tolerance | Within it | We have a gap |\n" + "|---" * 5 + "|")
    for title, found in differences(window, run.answers).items():
        tolerance = CHECKS[title].tolerance
        shares = f"{np.mean(found <= tolerance):.2%} | {np.mean(np.isinf(found)):.2%}"
        print(f"| {title} | {len(found):,} | {tolerance:.2%} | {shares} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["run", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--quiet-minutes", type=float, default=10)
    parser.add_argument("--faults", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--services", nargs="+", choices=TARGETS, default=TARGETS)
    given = parser.parse_args()
    if not given.quiet_minutes >= 0:
        parser.error("--quiet-minutes must be 0 or more")
    if given.action == "run":
        paths = [run_live(given.folder, given.quiet_minutes, given.faults, given.services)]
    elif not (paths := sorted(given.folder.glob("*.run"))):
        parser.error(f"{given.folder} holds no saved run")
    for path in paths:
        run = Run.load(path)
        replayed, window = run.replay()
        print_verdicts(f"{path.name}, live", run, run.verdicts)
        print_verdicts(f"{path.name}, replayed", run, replayed)
        print_verdicts(f"{path.name}, with the node's series", run, run.replay(exclude=[])[0])
        print_agreement(run, window)


if __name__ == "__main__":
    main()
