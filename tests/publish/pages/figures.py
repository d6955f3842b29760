"""Reads each number in a report's text, and works it out again from the charted rows."""

import re
from datetime import UTC, datetime

import numpy as np
import pytest

from rootward.model.brevity import shortened
from rootward.publish.text.cause import outcome_onset

# The text of each part that is about one series, then all the rest. Axes have tests of their own.
PARTS = """() => {
    const page = document.body.cloneNode(true);
    const apart = "svg, .gutter, script, footer, .skipped, section:has(pre)";
    page.querySelectorAll(apart).forEach(e => e.remove());
    page.querySelectorAll("li").forEach(e => e.append(" "));
    const parts = [...page.querySelectorAll("[data-series]")].map(e => (e.remove(), e));
    return [...parts, page].map(e => [e.dataset.series, e.textContent.replace(/\\s+/g, " ")]);
}"""
SIZES = {"%": 0.01, "µs": 1e-6, "ms": 1e-3, "min": 60, "h": 3600, "d": 86400, "M": 1e6, "G": 1e9}
SIZES |= {f"{letter}iB": 1024 ** (power + 1) for power, letter in enumerate("KMG")}
AMOUNT = (
    r"(no data|-?[\d.,]*\d(?:e-?\d+)?(?:%|[MG]\b| (?:[µm]?s|min|h|d|[KMG]?i?B|cores)\b)?(?:/s)?)"
)
MOMENT = r"(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) UTC"


def number(text):
    digits, unit = re.match(r"(-?[\d.,]+(?:e-?\d+)?) ?([^/]*)", text).groups()
    return float(digits.replace(",", "")) * SIZES.get(unit, 1)


def seconds(moment):
    return datetime.fromisoformat(moment).replace(tzinfo=UTC).timestamp()


def about(value, share=0.011):
    return pytest.approx(value, rel=share, abs=1e-9)


class Audit:
    def __init__(self, report):
        self.verdict, self.data = verdict, data = report.verdict, report.chart_data
        self.times, self.checked = data.times, 0
        cited = [one for e in verdict.ranking for one in (*e.evidence, *e.path_evidence)]
        peers = [peer for one in cited for peer in (*one.alike, *one.siblings)]
        self.cited = {
            shortened(one.name, 500): one for one in (*peers, *cited[::-1], verdict.outcome)
        }
        names = [verdict.title, *(e.service for e in verdict.ranking)]
        for one in self.cited.values():
            names += [one.title, one.series.partition("{")[0], one.pod, one.service]
        for entry in verdict.ranking:
            names += [*(entry.slice or {}).values(), entry.pod]
            if new := entry.rollout:
                names += [version.rpartition("/")[2] for version in (new.before, new.after)]
        self.names = sorted(set(filter(None, names)), key=len, reverse=True)

    def run(self, parts):
        """Fails on a wrong number, and on one that nothing here accounts for."""
        for series, text in parts:
            for name in self.names:
                text = re.sub(
                    rf"{re.escape(name)}|{re.escape(name[:40])}\S*…\w+….{{25}}", "_", text
                )
            for pattern, check in self._of_series(series) if series else self._of_incident():
                for found in re.finditer(pattern, text):
                    check(*found.groups())
                    self.checked += 1
                text = re.sub(pattern, "_", text)
            assert not re.search(r"\d", text), text

    def rows(self, evidence):
        """In the base unit of the text."""
        values = self.data.values[[one.name for one in self.data.series].index(evidence.name)]
        return values / (
            1000 if evidence.unit == "ms" or re.search(r"millisec|_ms\b", evidence.series) else 1
        )

    def normal(self, evidence):
        rows = self.data.normal & (self.times <= self.verdict.normal_until)
        values = self.rows(evidence)[rows & (self.times < (evidence.onset or np.inf))]
        return values[~np.isnan(values)]

    def analysed(self, evidence):
        start = max(self.verdict.onset, evidence.onset or 0)
        rows = (self.times >= start) & (self.times <= (self.verdict.analysed or np.inf))
        values = self.rows(evidence)[rows]
        return values[~np.isnan(values)]

    def is_typical(self, value, evidence):
        values = self.analysed(evidence)
        slack = 0.011 * abs(value)
        return bool(len(values)) and values.min() - slack <= value <= values.max() + slack

    def _of_series(self, name):
        evidence = self.cited[name]

        def change(before, after, times, percent):
            if (
                len(normal := self.normal(evidence)) >= (8 if evidence.pod else 1)
                and evidence.before
            ):
                assert number(before) == about(np.median(normal)), (name, before)
            elif before != "no data" and number(before):
                # A new pod is held to its siblings, and its chart says so.
                assert evidence.pod, (name, before)
            elif len(normal) >= 8:
                assert np.median(normal) == 0, name
            assert after == "no data" or self.is_typical(number(after), evidence), (name, after)
            if times:
                assert number(times) == about(number(after) / number(before), 0.06)
            if percent:
                ratio = number(after) / number(before) - 1
                assert number(percent) == pytest.approx(ratio, abs=0.015)

        def elsewhere(worst):
            assert any(self.is_typical(number(worst), one) for one in evidence.siblings)

        def began(length, side):
            time = outcome_onset(self.verdict) + number(length) * (1 if side == "after" else -1)
            assert abs(evidence.onset - time) <= 0.05 * number(length)
            assert evidence.onset in self.times

        def extreme(way, value):
            assert number(value) == about(
                (np.nanmax if way == "up" else np.nanmin)(self.rows(evidence))
            )

        def appeared():
            assert np.isnan(self.rows(evidence)[0])

        return [
            (rf"{AMOUNT} → {AMOUNT}(?: ([\d.,]+)\xd7| \+?(-?[\d.]+%))?", change),
            (rf"elsewhere at worst {AMOUNT}", elsewhere),
            (rf"began {AMOUNT} (before|after) the outcome", began),
            (rf"values go (up|down) to {AMOUNT}", extreme),
            (r"rawn as 0 until", appeared),
        ]

    def _of_incident(self):  # noqa: C901
        verdict, times, objective = self.verdict, self.times, self.verdict.objective
        outcome = self.rows(verdict.outcome)

        def is_bad(rows):
            return outcome[rows] > (objective.budget or objective.above)

        def equals(read, wanted, share=1e-9):
            def check(text):
                assert read(text) == about(wanted(), share), text

            return check

        def at(wanted):
            def check(text):
                assert seconds(text) == wanted(), text

            return check

        def onset(text):
            row = list(times).index(seconds(text))
            # The onset of a table is given, and need not show.
            if verdict.analysed:
                assert np.nanmean(outcome[row : row + 8]) > self.normal(verdict.outcome).max()

        def recovered(text):
            row = list(times).index(seconds(text))
            assert is_bad(row - 1)
            assert is_bad(slice(row, None)).mean() < 0.1

        def since(clock):
            onsets = [verdict.onset, *(e.evidence[0].onset for e in verdict.ranking if e.evidence)]
            assert clock in [f"{datetime.fromtimestamp(t, UTC):%H:%M}" for t in onsets if t]

        def burn(rate):
            assert self.is_typical(number(rate) * objective.budget, verdict.outcome)

        def pods(count):
            leads = (entry.evidence[0] for entry in verdict.ranking if entry.pods)
            changed = ([lead, *lead.alike] for lead in leads)
            assert int(count) in [sum(self.analysed(one).any() for one in g) for g in changed]

        def rollout(text):
            assert seconds(text) in times
            assert abs(seconds(text) - verdict.onset) < 600

        def earlier(length):
            assert (
                np.abs((times[times < verdict.onset] - times[0]) / number(length) - 1).min() < 0.05
            )

        return [
            (rf"(?:Onset|Start) {MOMENT}", onset),
            (
                rf"Alert {AMOUNT} later",
                equals(number, lambda: verdict.alerted - verdict.onset, 0.05),
            ),
            (rf"Recovered {MOMENT}", recovered),
            (rf"Resolved {MOMENT}", at(lambda: times[-1])),
            (
                rf"Outage lasted {AMOUNT}",
                equals(number, lambda: verdict.recovered - verdict.onset, 0.05),
            ),
            (rf"Alert lasted {AMOUNT}", equals(number, lambda: times[-1] - verdict.alerted, 0.05)),
            (rf"data up to {MOMENT}", at(lambda: times[-1])),
            (rf"“earlier” spans {AMOUNT}", earlier),
            (r"(?:since|from) (\d\d:\d\d) UTC", since),
            (r"(\d+) pods", pods),
            (rf"\) at {MOMENT}", rollout),
            (r"at ([\d.,]+) times the rate", burn),
            (rf"(?:at most|SLO limit,) {AMOUNT}", equals(number, lambda: objective.above)),
            (rf"error budget, {AMOUNT}", equals(number, lambda: objective.budget, 1e-6)),
            (r"([\d.]+)% of requests", equals(number, lambda: objective.percent)),
            # The rows can't give these, which are the analysis's own.
            (r"Confidence \D+(\d+%)", equals(number, lambda: verdict.confidence)),
            (r"Explains ([\d.]+%)", equals(number, lambda: verdict.ranking[0].share, 0.02)),
            (r"explain about (\d+%)", equals(number, lambda: round(verdict.explained, 1))),
        ]
