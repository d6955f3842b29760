"""The ways in which an extract can be written within a page's size, the most faithful first."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec import structs

from rootward.diagnose.extracts.context_file import context_json
from rootward.diagnose.extracts.keeping import rows_around
from rootward.model.arrays import Ints
from rootward.model.extract import Extract, Question
from rootward.publish.pages.table import column_names, rounded, table_csv

MOST_BYTES = 2_700_000
"""Of both files. In the page they take a third more."""
_DIGITS, _MORE_DIGITS = 4, 8
_FEWER_ROWS = 4


class Draft(NamedTuple):
    table: bytes
    context: bytes
    question: Question
    series: int
    rows: int
    is_whole: bool = False

    @property
    def size(self) -> int:
        return len(self.table) + len(self.context)


def drafts_of(extract: Extract, onset: float | None) -> Iterator[Draft]:
    """None at all if not even the outcome fits."""
    has_whole = False
    for draft in _whole(extract):
        has_whole = True
        yield draft
    if has_whole:
        return
    for draft in _parts(extract, onset):
        yield draft
        if draft.question.start is None and onset is not None:
            # A search among fewer series or rows can end at another onset.
            yield draft._replace(question=structs.replace(draft.question, start=onset))


def _whole(extract: Extract) -> Iterator[Draft]:
    count = len(extract.series) - extract.totals
    if (count, len(extract.times)) != extract.whole:
        return
    # A table's own digits are few, while most of those of a stream's rates are noise.
    is_table = extract.differences.dtype == np.float64
    for digits in (None, _DIGITS) if is_table else (_DIGITS, _MORE_DIGITS):
        draft = _draft(extract, extract.priority[extract.priority < count], slice(None), digits)
        if draft.size <= MOST_BYTES:
            yield draft._replace(is_whole=True)


def _parts(extract: Extract, onset: float | None) -> Iterator[Draft]:
    """As many series as fit with all the rows, and then more of them with fewer rows."""
    for most in (len(extract.times), len(extract.times) // _FEWER_ROWS + 1):
        rows, count = rows_around(extract.times, onset, most), len(extract.series)
        while count:
            draft = _draft(extract, extract.priority[:count], rows, _DIGITS)
            if draft.size <= MOST_BYTES:
                yield draft
                break
            count = int(count * 0.97 * MOST_BYTES / draft.size)
        if count == len(extract.series):
            return


def _draft(extract: Extract, chosen: Ints, rows: slice, digits: int | None) -> Draft:
    series = [extract.series[at] for at in chosen.tolist()]
    headers, times = column_names(series), extract.times[rows]
    values = extract.values(chosen)[:, rows]
    if digits:
        values = np.array([rounded(own, digits) for own in values])
    columns = {headers[at]: series[at] for at in np.argsort(chosen).tolist()}
    return Draft(
        table_csv(times, headers, values),
        context_json(extract.context, columns, times, extract.normal[rows]),
        structs.replace(extract.question, outcome=headers[0]),
        *values.shape,
    )
