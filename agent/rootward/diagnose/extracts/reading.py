"""A downloaded table and its context as the inputs of an analysis.

Nothing is guessed, as it is for other tables: the values are rates and quantiles already.
"""

import csv
import io

import numpy as np
from msgspec import structs

from rootward.baseline.window import Window
from rootward.diagnose.extracts.context_file import parse_context
from rootward.diagnose.pipeline import Inputs
from rootward.model.arrays import Floats, finite_or_gap
from rootward.model.errors import InputError
from rootward.model.extract import Question
from rootward.topology.placement import Placement


def inputs_from(table: bytes, context: bytes, question: Question) -> Inputs:
    """The outcome goes by its column's header. Columns and rows may have been deleted."""
    file, (times, rows) = parse_context(context), _parsed(table)
    if unknown := [header for header in rows if header not in file.columns]:
        raise InputError(f"the context says nothing of {unknown[0]!r}; is it another table's?")
    series = {header: one.series(header) for header, one in file.columns.items() if header in rows}
    values = np.array([rows[header] for header in series])
    window = Window(times, [*series.values()], values.__getitem__, file.normal(times))
    if question.outcome in series:
        question = structs.replace(question, outcome=series[question.outcome].name)
    return Inputs(window, question, file.context, Placement(window.series))


def _parsed(table: bytes) -> tuple[Floats, dict[str, Floats]]:
    try:
        header, *lines = filter(None, csv.reader(io.StringIO(table.decode("utf-8-sig"), "")))
        rows = [np.array([float(cell or "nan") for cell in line]) for line in lines]
        times, *columns = finite_or_gap(np.array(rows)).T
        named = dict(zip(header[1:], columns, strict=True))
    except (ValueError, csv.Error):
        named = {}
    if not (named and np.isfinite(times).all() and (np.diff(times) > 0).all()):
        raise InputError(
            "with a context, the table must be as it was downloaded: a header, then a line of "
            "numbers for each Unix time, in order"
        )
    return times, named
