"""What it costs the agent to keep a report's data for its download.

python -m benchmarks.extracts
"""

import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.analysis_speed import TIMES, scraped_window, seconds
from benchmarks.markdown import print_table
from rootward.api.analyze import verdict_of
from rootward.baseline.window import Window
from rootward.diagnose.extracts.keeping import extract_to_hold
from rootward.diagnose.pipeline import Inputs, Result, analyse
from rootward.model.extract import Question
from rootward.model.report import Report
from rootward.publish.delivery.outbox import Outbox
from rootward.runtime.state.archive import write_snapshot
from rootward.runtime.state.saved import SavedShard, Snapshot
from rootward.tables.loading import Losses

OUTCOME = 'request_seconds:p90{namespace="shop",pod="s0-0",service="s0"}'


def analysed(window: Window) -> Result:
    return analyse(Inputs.of(window, Question(OUTCOME), alert=TIMES[-1]))


def costs(window: Window) -> list[str]:
    result = analysed(window)
    works = partial(analysed, window), partial(extract_to_hold, result)
    milliseconds = [1000 * np.median([seconds(work) for _ in range(5)]) for work in works]
    tracemalloc.start()
    extract = extract_to_hold(analysed(window))
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    shard = SavedShard(reports=[Report(verdict_of(result, OUTCOME, Losses()), None, extract)])
    with tempfile.TemporaryDirectory() as folder:
        write_snapshot(path := Path(folder, "snapshot.npz"), Snapshot(shard, Outbox([]).saved()))
        sizes = held, path.stat().st_size
    return [*(f"{one:,.0f}" for one in milliseconds), *(f"{one / 1e6:.1f}" for one in sizes)]


if __name__ == "__main__":
    with threadpool_limits(1):
        rows = {f"{series:,}": costs(scraped_window(series)) for series in (1000, 10_000)}
    columns = ["Analysis, ms", "Keeping, ms", "Held, MB", "In the snapshot, MB"]
    print_table("Series", columns, rows)
