"""Reports to draw: the demo shop's, and small ones with chosen names and shapes."""

import json
import shlex
import subprocess
import sys
from functools import cache

import numpy as np
from msgspec.structs import asdict, replace

from rootward.baseline.window import Window
from rootward.diagnose.chart_data import chart_data_of
from rootward.diagnose.extracts.keeping import extract_of
from rootward.diagnose.pipeline import Inputs, analyse
from rootward.model.extract import Question
from rootward.model.report import ChartData, Report
from rootward.model.series import Series
from rootward.model.verdict import Evidence, Rollout, Skipped, Verdict
from rootward.simulate.cluster.runs import shop_run
from tests.support.cluster import FEW_EXPORTERS, replay_of

START = 1767225600.0
MARKUP = '</title></style></svg>"\'><script>document.title="owned"</script><img src=x.png>{{7*7}}'


@cache
def shop_report(scenario="slow-disk", seed=1, exporters=FEW_EXPORTERS):
    """The first incident, as it is when the page goes out."""
    run = shop_run(scenario, seed, exporters=exporters)
    replay = replay_of(run, run.layout.calls)
    first = next(replay.verdicts([]))
    return replay.analyst.reports[first.id]


def report_of(window, outcome, start, graph=(), **fields):
    result = analyse(Inputs.of(window, Question(outcome, start), graph))
    diagnosis = result.diagnosis
    incident = {"id": "checkout-1", "revision": 1, "state": "firing", "slo": "checkout"}
    verdict = Verdict(**asdict(diagnosis) | incident | fields)
    return Report(verdict, chart_data_of(window, outcome, diagnosis), extract_of(result))


def small_report(
    cause="db", metric="disk_wait_seconds", normal=300, incident=12, fault=0.1, **more
):
    """`web` gets slow as the metric of `cause` rises by `fault`."""
    rows, rng = normal + incident, np.random.default_rng(0)
    times, broken = START + 15.0 * np.arange(rows), np.arange(rows) >= normal
    values = rng.normal([[0.1], [0.005], [0.3]], [[0.004], [0.0003], [0.01]], (3, rows))
    values += np.outer([0.2, fault, 0], broken)
    names = [("web", "request_seconds"), (cause, metric), ("cache", "cpu_ratio")]
    series = [Series(f"{service}/{name}", service, name) for service, name in names]
    window = Window.of(times, series, values)
    return report_of(window, series[0].name, times[normal], alerted=float(times[-1]), **more)


def named_everywhere(name):
    """A case in which every text that comes from outside is `name`."""
    report = small_report(cause=name, metric=f"{name}_disk_seconds")
    first = report.verdict.ranking[0]
    first = replace(
        first,
        pod=name,
        share=0.9,
        finding=name,
        slice={name: name},
        path=(name, f"2{name}", "web"),
        rollout=Rollout(label=name, before=name, after=name, time=START),
        evidence=tuple(replace(found, pod=name, onset=START) for found in first.evidence),
    )
    others = [replace(first, role=role) for role in ("suspect", "symptom", "bystander")]
    skipped = (Skipped(reason=name, count=2, examples=(name, name)),)
    texts = dict.fromkeys(("id", "slo", "scope", "reason"), name)
    verdict = replace(
        report.verdict, ranking=(first, *others), skipped=skipped, confidence=0.9, **texts
    )
    return replace(report, verdict=verdict)


def verdict_from(command, folder):
    """Runs a report's command in a shell."""
    line = f"{shlex.quote(sys.executable)} -m {command} --json"
    ran = subprocess.run(line, shell=True, cwd=folder, capture_output=True, check=True)
    return json.loads(ran.stdout)


def resolved(report):
    verdict = report.verdict
    ended = replace(verdict, state="resolved", resolved=verdict.onset + 1320, revision=2)
    return replace(report, verdict=ended)


def shaped(values, onset_row, times=None, normal=None, metric="wait_seconds"):
    """A case whose outcome has exactly these values."""
    values = np.asarray(values, float)
    times = START + 15.0 * np.arange(len(values)) if times is None else times
    before, after = (part[np.isfinite(part)] for part in np.split(values, [onset_row]))
    before, after = (float(np.median(part)) if len(part) else None for part in (before, after))
    verdict = Verdict(
        id="x-1",
        revision=1,
        state="firing",
        slo="x",
        status="inconclusive",
        reason="Nothing else changed.",
        onset=float(times[onset_row]),
        alerted=float(times[-1]),
        outcome=Evidence(series=metric, name=f"web/{metric}", before=before, after=after),
    )
    normal = np.ones(len(times), bool) if normal is None else normal
    series = (Series(f"web/{metric}", "web", metric),)
    return Report(verdict, ChartData(times, series, values[None], normal))


def awkward_reports():
    rows, rng = np.arange(1470), np.random.default_rng(0)
    noise, late = rng.normal(1, 0.03, len(rows)), rows >= 1440
    step = noise * np.where(late, 0.3, 0.1)
    earlier = (rows > 500) & (rows < 600)
    return {
        "one row": shaped(step[:1441], 1440),
        "constant": shaped(np.full(1470, 7), 1440),
        "zero": shaped(np.zeros(1470), 1440),
        "gaps": shaped(np.where((rows // 100 % 4 == 1) | (rows // 4 == 362), np.nan, step), 1440),
        "sparse": shaped(np.where(rows % 4, np.nan, step), 1440),
        "stopped": shaped(np.where(late, np.nan, step), 1440),
        "appeared": shaped(np.where(late, step, np.nan), 1440),
        "huge peak": shaped(np.where(rows == 1450, 1e6, step), 1440, metric="queue"),
        "old spike": shaped(np.where(rows == 700, 50, step), 1440),
        "large level": shaped(1e12 + 100 * step, 1440, metric="offset"),
        "bytes": shaped(2**33 * step, 1440, metric="memory_bytes"),
        "negative": shaped(0.2 - step, 1440, metric="skew"),
        "earlier incident": shaped(np.where(earlier, 0.4, step), 1440, normal=~earlier),
        "days": shaped(step, 1440, times=START + 86400.0 * rows),
        "seconds": shaped(step[:1450], 1440, times=START + 1.0 * rows[:1450]),
        "night between": shaped(step, 1440, times=START + 15.0 * rows + 40000 * late),
    }
