"""Fills in templates so that every value stays text, and of bounded length."""

import base64
import hashlib
import re
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from rootward.model.brevity import shortened
from rootward.model.units import change, moment, span
from rootward.publish.pages.wording import factor
from rootward.publish.text import cause, course, findings
from rootward.publish.text.verdict import elsewhere, headline, printable

_LONGEST_TEXT, _LONGEST_WORD = 500, 20
_LONGEST_NAME = 253
"""As in Kubernetes and DNS, so that no real name is cut."""
_JOINTS = re.compile(r"(?<=[_/:.,{])(?=\w)(?<!\d\.)")


def _joined(*paths: str) -> str:
    return "".join((files(__package__) / path).read_text("utf-8") for path in paths)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


_STYLE = _joined(
    *(f"styles/{name}.css" for name in ("base", "chart", "incidents", "index", "survival"))
)
_SCRIPT = _joined("scripts/readout.js", "scripts/refresh.js")
# A written file has no headers, so each page also states as much of this as a <meta> may.
_PAGE_POLICY = (
    f"default-src 'none'; style-src {_hash(_STYLE)}; script-src {_hash(_SCRIPT)}; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)
CONTENT_SECURITY_POLICY = f"{_PAGE_POLICY}; frame-ancestors 'none'"


def wrappable(name: str, longest: int = _LONGEST_NAME) -> Markup:
    """Text whose long words wrap between their parts. Not for attributes."""
    words = printable(shortened(name, longest)).split(" ")
    parts = (_JOINTS.split(word) if len(word) > _LONGEST_WORD else [word] for word in words)
    return Markup(" ").join(map(Markup("<wbr>").join, parts))


def _shown(value: object) -> object:
    """Applies to all output. What must stay whole, such as a link, goes through `|e` first."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(shortened(value, _LONGEST_TEXT))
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
_templates.filters.update(short=shortened, name=wrappable, series_title=cause.title)
_templates.filters.update(
    (phrase.__name__, phrase)
    for phrase in (
        *(change, elsewhere, factor, headline, moment, span),
        *(cause.confidence, cause.metric_name, cause.own_onset, cause.share_of, cause.slice_of),
        *(cause.outcome_onset, cause.subject, cause.versions, cause.whose),
        *(course.alert_length, course.ending, course.outage_length),
        *(findings.account_of, findings.next_step, findings.what_happened),
    )
)
_templates.globals.update(style=Markup(_STYLE), script=Markup(_SCRIPT), policy=Markup(_PAGE_POLICY))


def render(template: str, **values: object) -> str:
    return _templates.get_template(template).render(values)
