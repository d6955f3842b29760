"""Brings a format 1 snapshot up to date."""

from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from rootward.model.extract import Context, Extract, Question
from rootward.model.report import Report
from rootward.runtime.state.saved import Snapshot


def from_format_1(snapshot: Snapshot) -> Snapshot:
    reports = [*map(_with_extract, snapshot.shard.reports)]
    return replace(snapshot, shard=replace(snapshot.shard, reports=reports))


def _with_extract(report: Report) -> Report:
    """Its download was made of its chart data, and of the calls on its paths."""
    verdict, data = report.verdict, report.chart_data
    if data is None or not data.values.size:
        return report
    calls = {(caller, callee) for one in verdict.ranking for callee, caller in pairwise(one.path)}
    extract = Extract(
        question=Question(data.series[0].name),
        context=Context(verdict.alerted, sorted(calls)),
        times=data.times,
        normal=data.normal,
        series=data.series,
        totals=0,
        priority=np.arange(len(data.series)),
        levels=np.zeros(len(data.series)),
        differences=data.values,
        whole=None,
    )
    return replace(report, extract=extract)
