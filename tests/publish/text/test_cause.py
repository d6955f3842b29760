"""Every rendering of a verdict says the same about its cause."""

import html
import re

import msgspec
import pytest
from msgspec.structs import replace

from rootward.model.report import Report
from rootward.model.verdict import FINDINGS, Verdict
from rootward.publish.pages import index_page, report_page
from rootward.publish.sinks.wording import Name, findings
from rootward.publish.text.verdict import as_text
from tests.support.notifying import MARKUP, T, ended, found, ranked, unsure

STORED_WITHOUT_KINDS = b"""{"id": "a-1", "revision": 1, "state": "firing", "slo": "a", "onset": 60,
"status": "found", "reason": "", "ranking": [{"service": "db", "role": "cause", "score": 0.9,
"share": null, "evidence": [{"series": "wait", "name": "db/wait", "before": 1, "after": 2}]}]}"""


def message(verdict):
    return findings([verdict], lambda _: None)


def chat(verdict):
    return "\n".join([message(verdict).title, *message(verdict).plain_lines()])


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page.partition("<body>")[2])).split())


def report(verdict):
    return words(report_page(Report(verdict, None)))


def index(verdict):
    return words(index_page([], [verdict], lambda _: "/"))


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
    text = show(blaming(finding="oom_kill", slice={"tenant": "acme", "route": "/pay"}))
    assert FINDINGS["oom_kill"] in text
    assert '{route="/pay",tenant="acme"}' in text
    assert re.search("Confidence:? 93%", text)


@everywhere
def test_a_finding_from_a_later_release_is_shown_by_its_name(show):
    assert "clock skew" in show(blaming(finding="clock_skew"))


@everywhere
def test_only_a_cause_is_said_to_be_where_the_trouble_starts(show):
    starts = FINDINGS["at_or_behind"]
    assert show(found(confidence=0.9)).count(starts) == 1
    assert starts not in show(unsure(confidence=0.3))


@everywhere
def test_the_confidence_claims_neither_certainty_nor_a_cause_that_was_not_found(show):
    assert re.search("Confidence:? 99%", show(blaming(confidence=0.999)))
    assert re.search("Confidence:? 0% in the best lead", show(unsure(confidence=0)))


@everywhere
def test_a_verdict_from_an_earlier_release_claims_nothing_new(show):
    text = show(msgspec.json.decode(STORED_WITHOUT_KINDS, type=Verdict))
    assert "ook at db" in text
    assert not re.search("confidence|finding|confined|began|none", text, re.IGNORECASE)


@in_full
@pytest.mark.parametrize(
    ("onset", "said"), [(T - 660, ["10 min before"]), (T - 30, ["30 s after"]), (T - 60, [])]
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
    for page in (report_page(Report(verdict, None)), index_page([], [verdict], lambda _: "/")):
        assert "<img src=x" not in page
        assert "&lt;img" in page
