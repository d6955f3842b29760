"""Every rendering of a verdict says the same about its cause."""

import html
import re

import msgspec
import pytest
from msgspec.structs import replace

from rootward.model.report import Report
from rootward.model.verdict import Verdict
from rootward.publish.pages import report_page
from rootward.publish.sinks.wording import Name, findings
from rootward.publish.text.findings import FINDINGS
from rootward.publish.text.verdict import as_text
from tests.support.notifying import MARKUP, T, ended, found, ranked, unsure
from tests.support.statuses import still_index

STORED_WITHOUT_KINDS = b"""{"id": "a-1", "revision": 1, "state": "firing", "slo": "a", "onset": 60,
"status": "found", "reason": "", "ranking": [{"service": "db", "role": "cause", "score": 0.9,
"share": null, "evidence": [{"series": "wait", "name": "db/wait", "before": 1, "after": 2}]}]}"""


def message(verdict):
    return findings([verdict], lambda _: None)


def chat(verdict):
    return "\n".join([message(verdict).title, *message(verdict).plain_lines()])


def words(page):
    return " ".join(
        html.unescape(re.sub(r"<[^>]*>", "", re.split("<body>|<script>", page)[1])).split()
    )


def report(verdict):
    return words(report_page(Report(verdict, None)))


def index(verdict):
    return words(still_index([], [verdict], lambda _: "/"))


everywhere = pytest.mark.parametrize("show", [as_text, chat, report, index])
in_full = pytest.mark.parametrize("show", [as_text, chat, report])


def blaming(confidence=0.93, **fields):
    return found(ranking=(ranked("x", **fields),), confidence=confidence)


def with_evidence(kind="service", **fields):
    (evidence,) = ranked("x").evidence
    return blaming(kind=kind, evidence=(replace(evidence, **fields),))


@everywhere
@pytest.mark.parametrize(
    ("kind", "subject"),
    [
        ("service", "x"),
        ("node", "node x"),
        ("zone", "zone x"),
        ("dependency", "dependency x"),
        ("traffic", "traffic into x"),
    ],
)
def test_the_subject_is_named_with_its_kind(show, kind, subject):
    assert f"ook at {subject}" in show(blaming(kind=kind))


@pytest.mark.parametrize("show", [chat, report, index])
def test_the_kind_is_still_said_at_the_end(show):
    assert re.search("(traced to|caused by) node x", show(ended(blaming(kind="node"))))


@in_full
def test_lesser_entries_have_their_kind_too(show):
    ranking = (ranked("web"), ranked("web", "symptom", kind="traffic"))
    assert "traffic into web" in show(found(ranking=ranking))


@everywhere
def test_the_finding_slice_and_confidence_are_said(show):
    text = show(blaming(finding="oom_kill", pods=3, slice={"tenant": "acme", "route": "/pay"}))
    assert "x is being OOM-killed (3 pods, since 23:59 UTC)." in text
    assert '{route="/pay",tenant="acme"}' in text
    assert re.search(r"Confidence:? high \(93%\)", text)


@in_full
@pytest.mark.parametrize("finding", FINDINGS)
def test_each_finding_has_one_next_step_while_it_fires(show, finding):
    step = f"Next: {FINDINGS[finding].next_step}"
    assert show(blaming(finding=finding)).count(step) == 1
    assert "Next:" not in show(ended(blaming(finding=finding)))


@everywhere
def test_the_outage_is_told_from_its_alert(show):
    text = show(ended(found(recovered=T + 240)))
    assert re.search("utage (of|lasted) 5 min.*lert (of|lasted) 20 min", text)


@in_full
def test_a_series_goes_by_its_title(show):
    text = show(with_evidence(series='requests{a="b"}', title="Requests (code=503)"))
    assert "Requests (code=503)" in text
    assert 'a="b"' not in text


@everywhere
def test_long_names_that_differ_in_the_middle_stay_different(show):
    east, west = (f"{'a' * 300}{middle}{'z' * 300}" for middle in ("east", "west"))
    assert show(found(cause=east)) != show(found(cause=west))


@everywhere
def test_a_finding_from_a_later_release_is_shown_by_its_name(show):
    assert "clock skew" in show(blaming(finding="clock_skew"))


@everywhere
def test_only_a_cause_is_said_to_be_where_the_trouble_starts(show):
    starts = FINDINGS["at_or_behind"].state
    assert show(found(confidence=0.9)).count(starts) == 1
    assert starts not in show(unsure(confidence=0.3))


@everywhere
def test_the_confidence_claims_neither_certainty_nor_a_cause_that_was_not_found(show):
    assert re.search(r"Confidence:? very high \(99%\)", show(blaming(confidence=0.999)))
    assert re.search(r"Confidence:? too low to name a cause \(0% in", show(unsure(confidence=0)))


@everywhere
def test_a_verdict_from_an_earlier_release_claims_nothing_new(show):
    text = show(msgspec.json.decode(STORED_WITHOUT_KINDS, type=Verdict))
    assert "ook at db" in text
    assert not re.search(r"confidence|finding|confined|began|none\b(?! of)", text, re.IGNORECASE)


@in_full
@pytest.mark.parametrize(
    ("onset", "said"), [(T - 660, ["10 min before"]), (T - 15, ["45 s after"]), (T - 45, [])]
)
def test_a_series_own_onset_is_given_where_it_differs(show, onset, said):
    assert re.findall("began (.*?) the outcome", show(with_evidence(onset=onset))) == said


@in_full
def test_a_nodes_evidence_says_whose_series_it_is(show):
    assert "disk_wait_seconds on cart-1" in show(with_evidence("node", pod="cart-1"))


def test_a_slice_and_an_unknown_finding_stay_text():
    verdict = blaming(slice={"tenant": MARKUP}, finding=MARKUP)
    ours = [part for line in message(verdict).lines for part in line if not isinstance(part, Name)]
    assert not set("".join(ours)) & set("<>@*`")
    assert "\n😀" not in as_text(verdict)
    for page in (report_page(Report(verdict, None)), still_index([], [verdict], lambda _: "/")):
        assert "<img src=x" not in page
        assert "&lt;img" in page
