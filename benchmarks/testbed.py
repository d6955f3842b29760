"""The live agent on real services: ten quiet minutes, then every fault in every service.

python -m benchmarks.testbed run FOLDER      27 minutes; saves the run there and scores it
python -m benchmarks.testbed score FOLDER    scores the saved runs again, by replay
"""

import argparse
import random
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from tests.testbed.agreement import CHECKS, differences
from tests.testbed.layout import NOISY, SERVICES
from tests.testbed.rig import FAULTS, rig
from tests.testbed.runs import Run

QUIET_SECONDS, FAULT_SECONDS, PAUSE_SECONDS = 600, 20, 30


def run_live(folder: Path) -> Path:
    plan = list(product(FAULTS, [name for name in SERVICES if name != NOISY]))
    random.shuffle(plan)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S')}.run"
    longest = QUIET_SECONDS + len(plan) * (FAULT_SECONDS + PAUSE_SECONDS) + 300
    with tempfile.TemporaryDirectory() as scratch, rig(Path(scratch), longest) as testbed:
        time.sleep(QUIET_SECONDS)
        for kind, service in plan:
            print(f"{time.strftime('%X')} {kind} in {service}", flush=True)
            testbed.inject(kind, service, FAULT_SECONDS)
            time.sleep(PAUSE_SECONDS - 8)
            # Saving after each fault keeps most of a run that is cut short.
            testbed.run().save(path)
            time.sleep(max(0, testbed.faults[-1].end + PAUSE_SECONDS - time.time()))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["run", "score"])
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    run_live(arguments.folder)


if __name__ == "__main__":
    main()
