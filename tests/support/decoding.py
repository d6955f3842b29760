"""Records through the intake, with the result in a form that is easy to compare."""

import math
from collections import Counter
from typing import NamedTuple

from rootward.baseline.series_table import SeriesTable
from rootward.ingest.batch import Batch, Partition
from rootward.ingest.intake import Intake
from tests.support.streams import T, config


def batch(records, topic="metrics", partition=0, time=math.nan):
    return Batch(Partition(topic, partition), range(len(records)), records, [time] * len(records))


class Sample(NamedTuple):
    """Times are seconds after T, and None stands for NaN."""

    name: str
    time: float
    value: float | None
    start: float | None


def _or_none(number):
    return None if math.isnan(number) else number


class Reader:
    def __init__(self, name, kafka=None, **settings):
        settings = config(kafka={"format": name, **(kafka or {})}, **settings)
        self.table, self.dropped = SeriesTable(settings, lambda _: False), Counter()
        self.intake = Intake(settings, self.table, self.dropped)

    def samples(self, *records, **place):
        found = self.intake.samples(batch(records, **place))
        return [
            Sample(
                self.table.series[at].name, round(time - T, 5), *map(_or_none, (value, start - T))
            )
            for at, time, value, start in zip(*(column.tolist() for column in found), strict=True)
        ]

    def values(self, *records, **place):
        return {sample.name: sample.value for sample in self.samples(*records, **place)}

    @property
    def metric_types(self):
        return {series.name: series.metric_type.name for series in self.table.series if series}
