"""The engine fed in small batches and closed by the stream's time, as the live agent does."""

from rootward.ingest.batch import Batch, Partition
from rootward.runtime.replay import Replay
from tests.support.streams import config


def streamed(records, batch=50, watch=lambda engine: None, **settings):
    """The finished run, and its verdicts. `watch` sees the engine after every batch."""
    settings = config(**settings)
    run, records, verdicts = Replay(settings), list(records), []
    for start in range(0, len(records), batch):
        values = records[start : start + batch]
        offsets = range(start, start + len(values))
        found = run.intake.samples(Batch(Partition("t", 0), offsets, values, [0] * len(values)))
        run.engine.accept(found)
        until = run.engine.store.clock.now - settings.lateness_seconds
        while (jobs := run.engine.close_row(until)) is not None:
            verdicts += filter(None, map(run.analyst.work, jobs))
        if start % (10 * batch) == 0:
            run.engine.store.drop_wrong_clocks()
        watch(run.engine)
    return run, verdicts + list(run.verdicts([]))
