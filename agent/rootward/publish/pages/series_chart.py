"""Series through an incident, each against its normal band."""

from collections.abc import Sequence

import numpy as np

from rootward.model.arrays import Floats, Mask, finite_or_gap
from rootward.model.report import ChartData
from rootward.model.units import change, quantity
from rootward.model.verdict import Evidence, Verdict
from rootward.publish.pages.axes import Scale, value_scale, value_ticks
from rootward.publish.pages.chart import Chart, Line, Readings, readings, trace
from rootward.publish.pages.timeline import Timeline, usual_step
from rootward.publish.text.cause import outcome_onset, title
from rootward.publish.text.objective import limits

_BAND = (0.005, 0.995)
_FEWEST_FOR_BAND = 5
_MOST_DOTS = 24
_GAP_STEPS = 2.5
_EXACT_DIGITS = 6
_LOG_RATIO = 30
"""A peak this many times the levels before and after would hide the step between them."""


class SeriesCharts:
    """Draws the series of one report on one timeline."""

    def __init__(
        self,
        chart_data: ChartData,
        verdict: Verdict,
        in_full: Sequence[Evidence] = (),
        folded: Sequence[Evidence] = (),
    ) -> None:
        """The close view reaches back to the onsets of the series that are shown `in_full`."""
        self._chart_data, self._verdict, times = chart_data, verdict, chart_data.times
        self._positions = {series.name: at for at, series in enumerate(chart_data.series)}
        onsets = [evidence.onset for evidence in in_full if evidence.onset is not None]
        self.timeline = Timeline.of(
            times, verdict.onset, verdict.alerted, verdict.recovered, onsets
        )
        self._close = times >= self.timeline.close.low
        self._past = ~chart_data.normal & ~self._since(verdict.onset)
        self.has_earlier_incidents = self._past.any()
        shown = {one.name: one for one in [*folded, *in_full, *filter(None, [verdict.outcome])]}
        self._charts = {name: self._drawn(evidence) for name, evidence in shown.items()}
        labels = (tick.label for c in self._charts.values() if c for tick in c.y_ticks)
        self.widest_label = max(labels, key=len, default="")
        """With the same room for it on every chart, a time is at the same place on each."""

    def chart(self, evidence: Evidence) -> Chart | None:
        """None if the report has no values of the series."""
        return self._charts.get(evidence.name)

    def anchor(self, evidence: Evidence) -> str | None:
        return f"chart-{self._positions[evidence.name]}" if self.chart(evidence) else None

    def _values(self, evidence: Evidence) -> Floats:
        if evidence.name not in self._positions:
            return np.full(len(self._close), np.nan)
        return finite_or_gap(self._chart_data.values[self._positions[evidence.name]])

    def _absent(self, evidence: Evidence) -> Mask:
        """The rows before a series appeared, if the analysis took its absence for zero."""
        absent: Mask = np.isnan(self._values(evidence)).cumprod() > 0
        return absent & (evidence.before == 0)

    def _since(self, time: float | None) -> Mask:
        return self._chart_data.times >= (np.inf if time is None else time)

    def _drawn(self, evidence: Evidence) -> Chart | None:
        verdict, values = self._verdict, self._values(evidence)
        if not (seen := ~np.isnan(values)).any():
            return None
        absent = self._absent(evidence)
        values, seen = np.where(absent, 0, values), seen | absent
        is_outcome = evidence is verdict.outcome
        onset = outcome_onset(verdict) if is_outcome or evidence.onset is None else evidence.onset
        is_normal = seen & ~self._past & ~self._since(verdict.onset) & ~self._since(evidence.onset)
        is_normal &= self._chart_data.times <= (verdict.normal_until or np.inf)
        normal = values[is_normal]
        band = np.quantile(normal, _BAND) if len(normal) >= _FEWEST_FOR_BAND else normal[:0]
        peers = [(self._values(one), "sibling") for one in evidence.siblings]
        peers += [(self._values(one), "alike") for one in evidence.alike]
        close = np.concatenate([rows[self._close] for rows, _ in [(values, ""), *peers]])
        essential = np.concatenate([close[~np.isnan(close)], band])
        essential = essential if len(essential) else values[seen]
        bounds = _within_reach([*limits(verdict)] * is_outcome, essential)
        scale = _scale(np.append(essential, bounds), values[seen], evidence)

        def write(value: float, digits: int = 3) -> str:
            return quantity(value, evidence, digits)

        notes = ["log scale"] if scale.log else []
        if absent.sum() > _GAP_STEPS:
            notes.append("drawn as 0 until the series appeared")
        elif evidence.pod and evidence.before and not len(normal):
            notes.append("it is new, so the value before is that of the service's other pods")
        for word, extreme in (("up", np.nanmax(values)), ("down", np.nanmin(values))):
            if not scale.low <= extreme <= scale.high:
                notes.append(f"earlier values go {word} to {write(extreme)}")
        lines = [line for rows, style in peers for line in self._traces(scale(rows), True, style)]
        return Chart(
            description=_description(evidence, [write(edge) for edge in band]),
            lines=lines + self._lines(scale(values), onset),
            x_ticks=self.timeline.ticks,
            y_ticks=value_ticks(scale, write),
            marks=self.timeline.marks(onset, verdict.alerted, verdict.recovered)
            if is_outcome
            else self.timeline.marks(evidence.onset),
            band=(scale.at(band[0]), scale.at(band[1])) if len(band) else None,
            limits=[scale.at(bound) for bound in bounds],
            shaded=self._shaded(),
            break_at=self.timeline.break_at,
            note="; ".join(notes),
            readings=self._readings(values, scale, evidence),
        )

    def _shaded(self) -> tuple[float, float] | None:
        onset, recovered = self._verdict.onset, self._verdict.recovered
        if onset is None or not self._since(onset).any():
            return None
        return self.timeline.at(onset), 1 if recovered is None else self.timeline.at(recovered)

    def _lines(self, heights: Floats, onset: float | None) -> list[Line]:
        seen, began = ~np.isnan(heights), self._since(onset)
        ended = self._since(self._verdict.recovered) & began
        changed = seen & began & ~ended
        # The steps into and out of the change belong to it.
        joined = changed.copy()
        joined[np.flatnonzero(seen & ~began)[-1:]] = changed.any()
        joined[np.flatnonzero(seen & ended)[:1]] = changed.any()
        return [
            *self._traces(heights, ~began & ~self._past, "plain"),
            *self._traces(heights, ~began & self._past, "faint"),
            *self._traces(heights, ended, "plain"),
            *self._traces(heights, joined, "strong"),
            *self._traces(heights, changed & (changed.sum() <= _MOST_DOTS), "strong dots"),
        ]

    def _traces(self, heights: Floats, rows: Mask | bool, style: str) -> list[Line]:
        """One on each side of the break."""
        times, seen = self._chart_data.times, ~np.isnan(heights)
        gap = _GAP_STEPS * usual_step(times[seen] if seen.sum() > 2 else times)
        widest = 0 if "dots" in style else gap
        parts = [
            (self.timeline.earlier, seen & rows & ~self._close, f"{style} thin"),
            (self.timeline.close, seen & rows & self._close, style),
        ]
        return [
            Line(trace(x(times[drawn]), heights[drawn], x.at(x.low + widest) - x.start), look)
            for x, drawn, look in parts
            if x and drawn.any()
        ]

    def _readings(self, values: Floats, scale: Scale, evidence: Evidence) -> Readings:
        seen = ~np.isnan(values)
        times, values = self._chart_data.times[seen], values[seen]
        # A large level with a small change needs the digits that tell its values apart.
        spread = np.ptp(values / 2) or np.inf
        digits = _EXACT_DIGITS + int(np.log10(max(np.abs(values).max() / spread / 1000, 1)))
        return readings(
            self.timeline.across(times),
            scale(values),
            times,
            lambda row: quantity(values[row], evidence, min(digits, 15)),
        )


def _within_reach(bounds: Sequence[float], values: Floats) -> list[float]:
    """Of two limits, the far one would flatten the line."""
    low, high = values.min(), values.max()
    distances = [max(low - bound, bound - high, 0) for bound in bounds]
    nearest = min(distances, default=0)
    return [b for b, d in zip(bounds, distances, strict=True) if d <= max(high - low, nearest)]


def _scale(essential: Floats, values: Floats, evidence: Evidence) -> Scale:
    """Shows all that is `essential`, and older extremes as far as they don't flatten it."""
    low, high = float(essential.min()), float(essential.max())
    level = max(evidence.before or 0, evidence.after or 0)
    if low > 0 and level > 0 and high > _LOG_RATIO * max(level, low):
        return value_scale(low, high, log=True)
    reach = high - low or np.inf
    lowest, highest = min(values.min(), low), max(values.max(), high)
    return value_scale(max(lowest, low - reach), min(highest, high + reach))


def _description(evidence: Evidence, band: list[str]) -> str:
    text = f"Chart of {title(evidence)}."
    if band:
        text += f" Its normal range is {band[0]} to {band[1]}."
    if evidence.before is not None or evidence.after is not None:
        text += " It went from {} to {}.".format(*change(evidence))
    return text
