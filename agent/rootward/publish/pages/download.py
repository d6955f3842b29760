"""The files that a report carries inside it, and the command that analyses them."""

import base64
import logging
import re
import shlex
import threading
import zlib
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rootward.diagnose.extracts.reading import inputs_from
from rootward.diagnose.pipeline import analyse
from rootward.model.extract import Extract
from rootward.model.report import Report
from rootward.model.verdict import Diagnosis, EntityKind, Verdict, VerdictStatus
from rootward.publish.pages.download_drafts import Draft, drafts_of

log = logging.getLogger(__name__)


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
    series: int
    rows: int
    is_whole: bool
    out_of: tuple[int, int] | None
    """The series and rows of the analysis."""
    agrees: bool
    """Whether these very files, analysed again, gave the verdict's answer."""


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
    try:
        for draft in drafts_of(extract, verdict.onset):
            first = first or draft
            again = analyse(inputs_from(draft.table, draft.context, draft.question))
            if Answer.of(again.diagnosis) == Answer.of(verdict):
                return _download(draft, extract, verdict, agrees=True)
    except Exception:
        # The rest of the page matters more.
        log.exception("making the download of %s failed", verdict.id)
    return _download(first, extract, verdict, agrees=False) if first else None


def _download(draft: Draft, extract: Extract, verdict: Verdict, agrees: bool) -> Download:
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
    command = [*map(shlex.quote, words)]
    return Download(
        table, context, command, draft.series, draft.rows, draft.is_whole, extract.whole, agrees
    )
