"""The files that a report carries inside it, and the command that analyses them."""

import base64
import logging
import re
import shlex
import threading
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from msgspec import structs

from rootward.diagnose.extracts.context_file import context_json
from rootward.diagnose.extracts.reading import inputs_from
from rootward.diagnose.pipeline import analyse
from rootward.model.extract import Extract, Question
from rootward.model.report import Report
from rootward.model.verdict import Diagnosis, EntityKind, Verdict, VerdictStatus
from rootward.publish.pages.table import column_names, rounded, table_csv

log = logging.getLogger(__name__)

MOST_BYTES = 2_700_000
"""Of both files. In the page they take a third more."""


class Answer(NamedTuple):
    """What a download has to reproduce."""

    status: VerdictStatus
    first: tuple[EntityKind, str, str] | None
    """The first entry's kind, name and finding."""

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> "Answer":
        entries = ((one.kind, one.service, one.finding) for one in diagnosis.ranking)
        return cls(diagnosis.status, next(entries, None))


class File:
    """Held compressed, for as long as its report has data."""

    def __init__(self, name: str, media_type: str, content: bytes) -> None:
        self.name, self._media_type, self.size = name, media_type, len(content)
        self._compressed = zlib.compress(content, 1)

    @property
    def content(self) -> bytes:
        return zlib.decompress(self._compressed)

    @property
    def url(self) -> str:
        return f"data:{self._media_type};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Download:
    table: File
    context: File
    command: list[str]
    """Its words, each quoted for a shell."""
    shape: tuple[int, int]
    whole: tuple[int, int]
    """The series and rows of the analysis, of which the table has `shape`."""
    agrees: bool
    """Whether these very files, analysed again, gave the verdict's answer."""


class _Draft(NamedTuple):
    table: bytes
    context: bytes
    question: Question
    series: int


_made: WeakKeyDictionary[Extract, dict[tuple[str, Answer], Download | None]] = WeakKeyDictionary()
# Many pages that are opened together must not each hold an analysis in memory.
_making = threading.Lock()


def download_of(report: Report) -> Download | None:
    """None without data, or if not even the outcome fits. Only the first call does the work."""
    extract, verdict = report.extract, report.verdict
    if extract is None:
        return None
    made, key = _made.setdefault(extract, {}), (verdict.id, Answer.of(verdict))
    if key not in made:
        with _making:
            if key not in made:
                made[key] = _checked(extract, verdict)
    return made[key]


def _checked(extract: Extract, verdict: Verdict) -> Download | None:
    """The first draft that agrees with the verdict, or else the first of all."""
    first = None
    for draft in _drafts(extract, verdict):
        if _answer_from(draft) == Answer.of(verdict):
            return _download(draft, extract, verdict, agrees=True)
        first = first or draft
    return first and _download(first, extract, verdict, agrees=False)


def _drafts(extract: Extract, verdict: Verdict) -> Iterator[_Draft]:
    question, everything = extract.question, len(extract.series)
    is_exact = extract.differences.dtype == np.float64
    draft = _draft(extract, everything, exact=is_exact)
    if _size(draft) > MOST_BYTES and is_exact:
        draft = _draft(extract, everything)
    while _size(draft) > MOST_BYTES:
        if not (count := int(draft.series * 0.95 * MOST_BYTES / _size(draft))):
            return
        draft = _draft(extract, count)
    yield draft
    if question.start is None and verdict.onset is not None:
        # A search among fewer series or rows can end at another onset.
        yield draft._replace(question=structs.replace(draft.question, start=verdict.onset))


def _draft(extract: Extract, count: int, exact: bool = False) -> _Draft:
    """With this many series, the most telling on the left."""
    chosen = extract.priority[:count]
    series = [extract.series[at] for at in chosen.tolist()]
    headers, values = column_names(series), extract.values(chosen)
    table = table_csv(
        extract.times, headers, values if exact else np.array([*map(rounded, values)])
    )
    columns = {headers[at]: series[at] for at in np.argsort(chosen).tolist()}
    context = context_json(extract.context, columns, extract.times, extract.normal)
    return _Draft(table, context, structs.replace(extract.question, outcome=headers[0]), count)


def _size(draft: _Draft) -> int:
    return len(draft.table) + len(draft.context)


def _answer_from(draft: _Draft) -> Answer | None:
    try:
        return Answer.of(analyse(inputs_from(draft.table, draft.context, draft.question)).diagnosis)
    except Exception:
        log.exception("checking a report's download failed")
        return None


def _download(draft: _Draft, extract: Extract, verdict: Verdict, agrees: bool) -> Download:
    stem = f"incident-{re.sub(r'[^A-Za-z0-9]+', '-', verdict.id)[-60:].strip('-')}"
    table = File(f"{stem}.csv", "text/csv", draft.table)
    context = File(f"{stem}-context.json", "application/json", draft.context)
    question = draft.question
    words = ["rootward", "analyze", table.name, "--context", context.name]
    words += ["--outcome", question.outcome]
    if question.start is not None:
        words += ["--incident-start", str(question.start).removesuffix(".0")]
    if question.method != "auto":
        words += ["--method", question.method]
    if question.ancestors:
        words += ["--ancestors", question.ancestors]
    shape = draft.series, len(extract.times)
    return Download(table, context, [*map(shlex.quote, words)], shape, extract.whole, agrees)
