"""One series through an incident, against its normal band."""

import numpy as np

from rootward.model.arrays import Floats, finite_or_gap
from rootward.model.report import ChartData
from rootward.model.verdict import Evidence, Verdict
from rootward.publish.pages.axes import Scale, value_scale, value_ticks
from rootward.publish.pages.chart import Chart, Line, trace
from rootward.publish.pages.timeline import Timeline, usual_step
from rootward.publish.text.units import change, quantity

_BAND = (0.005, 0.995)
_FEWEST_FOR_BAND = 5
_MOST_DOTS = 24
_GAP_STEPS = 2.5
_LOG_RATIO = 30
"""A peak this many times the levels before and after would hide the step between them."""


class SeriesCharts:
    """Draws the series of one report on one timeline."""

    def __init__(self, chart_data: ChartData, verdict: Verdict) -> None:
        self._chart_data, times = chart_data, chart_data.times
        self._positions = {series.name: at for at, series in enumerate(chart_data.series)}
        self.timeline = Timeline.of(times, verdict.onset, verdict.alerted)
        self._onset = verdict.onset
        self._incident = times >= (np.inf if verdict.onset is None else verdict.onset)
        self._close = times >= self.timeline.close.low
        self._baseline = chart_data.normal & ~self._incident
        self.has_earlier_incidents = not (chart_data.normal | self._incident).all()

    def chart(self, evidence: Evidence) -> Chart | None:
        """None if the report has no values of the series."""
        if evidence.name not in self._positions:
            return None
        values = self._chart_data.values[self._positions[evidence.name]]
        values = finite_or_gap(values)
        seen = ~np.isnan(values)
        if not seen.any():
            return None
        unchanged = self._chart_data.times < (np.inf if evidence.onset is None else evidence.onset)
        normal = values[seen & self._baseline & unchanged]
        band = np.quantile(normal, _BAND) if len(normal) >= _FEWEST_FOR_BAND else normal[:0]
        essential = np.concatenate([values[seen & self._close], band])
        scale = _scale(essential if len(essential) else values[seen], values[seen], evidence)

        def write(value: float, digits: int = 3) -> str:
            return quantity(value, evidence, digits)

        notes = ["log scale"] if scale.log else []
        for word, extreme in (("up", np.nanmax(values)), ("down", np.nanmin(values))):
            if not scale.low <= extreme <= scale.high:
                notes.append(f"earlier values go {word} to {write(extreme)}")
        return Chart(
            description=_description(evidence, [write(edge) for edge in band]),
            lines=self._lines(scale(values)),
            x_ticks=self.timeline.ticks,
            y_ticks=value_ticks(scale, write),
            marks=self.timeline.marks,
            band=(scale.at(band[0]), scale.at(band[1])) if len(band) else None,
            shaded_from=self._shaded_from(),
            break_at=self.timeline.break_at,
            note="; ".join(notes),
        )

    def _shaded_from(self) -> float | None:
        if self._onset is None or not self._incident.any():
            return None
        return max(self.timeline.close.at(self._onset), 0)

    def _lines(self, heights: Floats) -> list[Line]:
        times, close, seen = self._chart_data.times, self.timeline.close, ~np.isnan(heights)
        gap = _GAP_STEPS * usual_step(times[seen] if seen.sum() > 2 else times)
        incident, past = seen & self._incident, seen & ~self._baseline & ~self._incident
        # The step into the incident belongs to it.
        joined = incident.copy()
        joined[np.flatnonzero(seen & ~self._incident & self._close)[-1:]] = incident.any()
        parts = [
            (self.timeline.earlier, seen & self._baseline & ~self._close, "plain thin", gap),
            (self.timeline.earlier, past & ~self._close, "faint", gap),
            (close, seen & self._baseline & self._close, "plain", gap),
            (close, past & self._close, "faint", gap),
            (close, joined, "strong", gap),
            (close, incident & (incident.sum() <= _MOST_DOTS), "strong dots", 0),
        ]
        return [
            Line(trace(x(times[rows]), heights[rows], x.at(x.low + widest) - x.start), style)
            for x, rows, style, widest in parts
            if x and rows.any()
        ]


def _scale(essential: Floats, values: Floats, evidence: Evidence) -> Scale:
    """Shows all that is `essential`, and older extremes as far as they don't flatten it."""
    low, high = float(essential.min()), float(essential.max())
    level = max(evidence.before or 0, evidence.after or 0)
    if low > 0 and level > 0 and high > _LOG_RATIO * max(level, low):
        return value_scale(low, high, log=True)
    reach = high - low or np.inf
    return value_scale(max(values.min(), low - reach), min(values.max(), high + reach))


def _description(evidence: Evidence, band: list[str]) -> str:
    text = f"Chart of {evidence.series}."
    if band:
        text += f" Its normal range is {band[0]} to {band[1]}."
    if evidence.before is not None or evidence.after is not None:
        text += " It went from {} to {}.".format(*change(evidence))
    return text
