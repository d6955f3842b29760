"""Fills in templates so that every value stays text, and of bounded length."""

import base64
import hashlib
import re
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rootward.publish.pages.wording import duration, summary
from rootward.publish.text.cause import confidence, own_onset, slice_of, subject, what_happened
from rootward.publish.text.units import moment, span
from rootward.publish.text.verdict import headline, printable

_LONGEST_TEXT, _LONGEST_NAME, _LONGEST_WORD = 500, 80, 20
_JOINTS = re.compile(r"(?<=[_/:.,{])(?=\w)")

_STYLE = "".join(
    (files(__package__) / "styles" / f"{name}.css").read_text("utf-8")
    for name in ("base", "chart", "incidents", "index", "survival")
)
_STYLE_HASH = base64.b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()
# A written file has no headers, so each page also states as much of this as a <meta> may.
_PAGE_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)
CONTENT_SECURITY_POLICY = f"{_PAGE_POLICY}; frame-ancestors 'none'"


def short(text: str, longest: int = _LONGEST_NAME) -> str:
    """Cuts out the middle, since names of pods and images differ at their ends."""
    if len(text) <= longest:
        return text
    return f"{text[: longest * 3 // 4]}…{text[1 - longest // 4 :]}"


def wrappable(name: str, longest: int = _LONGEST_NAME) -> Markup:
    """Text whose long words wrap between their parts. Not for attributes."""
    words = printable(short(name, longest)).split(" ")
    parts = (_JOINTS.split(word) if len(word) > _LONGEST_WORD else [word] for word in words)
    return Markup(" ").join(map(Markup("<wbr>").join, parts))


def _shown(value: object) -> object:
    """Applies to all output. What must stay whole, such as a link, goes through `|e` first."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(short(value, _LONGEST_TEXT))
    return value


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    finalize=_shown,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(short=short, name=wrappable, moment=moment, span=span)
_templates.filters.update(
    subject=subject,
    slice_of=slice_of,
    confidence=confidence,
    what_happened=what_happened,
    own_onset=own_onset,
)
_templates.globals.update(style=Markup(_STYLE), policy=_PAGE_POLICY)
_templates.globals.update(headline=headline, summary=summary, duration=duration)


def render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)
