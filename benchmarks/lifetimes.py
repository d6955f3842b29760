"""How often the crash-loop scenario is explained rightly, and what following its pods costs.

python -m benchmarks.lifetimes [--seeds N] [--effect E]
"""

import time
from argparse import ArgumentParser
from collections import Counter

from rootward.config.load import config_from
from rootward.ingest.recording import batched
from rootward.runtime.replay import Replay
from rootward.simulate import crash_loop

KAFKA = {"brokers": ["127.0.0.1:1"], "topics": ["metrics"], "format": "prometheus-json"}


def replayed(records: list[bytes], **changes: object) -> tuple[Replay, float]:
    replay = Replay(config_from({**crash_loop.CONFIG, "kafka": KAFKA, **changes}))
    started = time.process_time()
    list(replay.verdicts(batched(records, "benchmark")))
    return replay, time.process_time() - started


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--effect", type=float, default=1.0, help="0 for crashes with no cause")
    arguments, tally = parser.parse_args(), Counter[str]()
    for seed in range(100, 100 + arguments.seeds):
        records = list(crash_loop.simulate(seed, effect=arguments.effect).records())
        replay, seconds = replayed(records)
        [finding] = replay.findings()
        graph = finding.graph
        assert graph, finding.reason
        tally["some cause is named"] += bool(graph.root_causes)
        tally["the image is a root cause"] += crash_loop.CAUSE in graph.root_causes
        tally["the image is the only root cause"] += graph.root_causes == (crash_loop.CAUSE,)
        tally["memory is a root cause"] += crash_loop.MEDIATOR in graph.root_causes
        tally["memory is the only direct cause"] += graph.direct_causes == (crash_loop.MEDIATOR,)
        tally["the decoy is a cause"] += any(e.variable == crash_loop.DECOY for e in graph.effects)
    for claim, count in tally.items():
        print(f"{count:3} of {arguments.seeds}  {claim}")
    without = replayed(records, lifetimes=None)[1]
    print(
        f"{len(records):,} records: {seconds:.2f} s of CPU, and {without:.2f} s without lifetimes"
    )


if __name__ == "__main__":
    main()
