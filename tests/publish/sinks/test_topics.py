"""Timelines of verdicts, and every message that they cause."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from rootward.model.verdict import Rollout
from rootward.publish.delivery.sink import Sent
from rootward.publish.sinks.topics import next_news
from tests.support.notifying import T, ended, found, ranked, unsure

ROLLOUT = Rollout(label="v", before="1", after="2", time=T)


class Channel:
    def __init__(self):
        self.sent = {}

    def hears(self, *verdicts):
        """Each new message as its occasion, what ranks first and its SLOs."""
        waiting, heard = list(verdicts), []
        while waiting:
            news = next_news(waiting, self.sent)
            assert waiting[0] in news.taken
            waiting = [verdict for verdict in waiting if verdict not in news.taken]
            self.sent |= {record.verdict.id: record for record in news.records}
            if news.occasion != "quiet":
                lead = news.members[0]
                cause = lead.ranking[0].service if lead.status == "found" else "?"
                heard.append((news.occasion, cause, "".join(sorted(v.slo for v in news.members))))
        return heard


@pytest.fixture
def hears():
    return Channel().hears


def test_a_later_slo_joins_in_silence_and_the_last_to_end_resolves_both(hears):
    a, b = found("a", "db"), found("b", "db", T + 60)
    assert hears(a) == [("opened", "db", "a")]
    assert hears(b) == []
    assert hears(ended(a)) == []
    assert hears(ended(b)) == [("resolved", "db", "ab")]


def test_a_slow_burn_with_the_same_onset_joins(hears):
    hears(found("a", "db"))
    assert hears(found("b", "db", T + 2600, onset=T)) == []


@pytest.mark.parametrize(
    "other", [found("b", "cache"), found("b", "db", scope="eu"), found("b", "db", T + 86400)]
)
def test_another_cause_scope_or_day_has_its_own_message(hears, other):
    assert [slos for *_, slos in hears(found("a", "db"), other)] == ["a", "b"]


def test_a_cause_that_returns_after_its_resolution_is_announced_again(hears):
    a = found("a", "db")
    hears(a)
    again = found("a", "db", T + 400)
    assert hears(ended(a), again) == [("resolved", "db", "a"), ("opened", "db", "a")]


def test_inconclusive_ones_share_a_message(hears):
    assert hears(unsure("a"), unsure("b", "db")) == [("opened", "?", "ab")]
    assert hears(unsure("c", "queue", at=T + 60)) == []


def test_an_inconclusive_one_is_listed_in_a_message_that_is_yet_to_go(hears):
    assert hears(unsure("a"), found("b", "db")) == [("opened", "db", "ab")]


def test_a_later_inconclusive_one_is_silent_only_if_it_suspects_the_same_service(hears):
    hears(found("a", "db"))
    assert hears(unsure("b", "db")) == []
    assert hears(unsure("c", "queue")) == [("opened", "?", "c")]


def test_one_update_when_the_cause_is_found_for_slo_after_slo(hears):
    hears(*map(unsure, "abc"))
    assert hears(found("b", "db", revision=2)) == [("changed", "db", "abc")]
    assert hears(found("a", "db", revision=2), found("c", "db", revision=2)) == []


def test_a_new_slo_that_confirms_the_suspect_updates_the_message(hears):
    hears(unsure("a", "db"))
    assert hears(found("b", "db")) == [("changed", "db", "ab")]


def test_revisions_that_leave_the_advice_alone_are_silent(hears):
    hears(found("a", "db"))
    assert hears(found("a", revision=2, ranking=(ranked("db", share=0.5),))) == []
    assert hears(unsure("a", "db", revision=3)) == []
    assert hears(found("a", "db", revision=4)) == []


def test_a_withdrawn_or_changed_cause_is_news_each_time(hears):
    hears(found("a", "db"))
    assert hears(found("a", "cache", revision=2)) == [("changed", "cache", "a")]
    assert hears(found("a", "db", revision=3)) == [("changed", "db", "a")]
    assert hears(unsure("a", "queue", revision=4)) == [("changed", "?", "a")]


@pytest.mark.parametrize(
    "detail",
    [{"pod": "db-2"}, {"rollout": ROLLOUT}, {"finding": "oom_kill"}, {"slice": {"a": "b"}}],
)
def test_a_detail_is_news_once(hears, detail):
    plain, precise = found("a", "db"), found("a", ranking=(ranked("db", **detail),))
    assert [len(hears(verdict)) for verdict in (plain, precise, plain, precise)] == [1, 1, 0, 0]


def test_another_finding_is_news_unless_it_repeats_the_rollout(hears):
    findings = ("at_or_behind", "rollout", "saturation", "oom_kill")
    verdicts = [found("a", ranking=(ranked("db", finding=f, rollout=ROLLOUT),)) for f in findings]
    assert [len(hears(verdict)) for verdict in verdicts] == [1, 0, 1, 1]


def test_another_kind_under_one_name_is_another_cause(hears):
    service, traffic = ranked("web"), ranked("web", kind="traffic")
    assert len(hears(found("a", "web"), found("b", ranking=(traffic,)))) == 2
    assert hears(found("a", revision=2, ranking=(traffic,))) == [("changed", "web", "ab")]
    assert len(hears(found("a", revision=3, ranking=(traffic, service)))) == 1


def test_of_slos_with_one_cause_the_one_with_a_finding_speaks(hears):
    hears(found("a", "db"))
    precise = found("b", at=T + 60, ranking=(ranked("db", finding="down"),))
    assert hears(precise) == [("changed", "db", "ab")]


def test_advice_saved_before_there_were_kinds_is_not_repeated():
    verdict = found(ranking=(ranked("db", pod="db-2"), ranked("cache")))
    sent = Sent(verdict=verdict, topic="t", advice=("db", "pod db-2", "cause cache"))
    later = replace(verdict, revision=2, confidence=0.9)
    assert next_news([later], {verdict.id: sent}).occasion == "quiet"


def test_slos_part_when_their_causes_do(hears):
    a, b = found("a", "db"), found("b", "cache", revision=2)
    hears(a, found("b", "db"))
    assert hears(b) == [("changed", "cache", "b")]
    assert hears(ended(a), ended(b)) == [("resolved", "db", "a"), ("resolved", "cache", "b")]


def test_messages_merge_when_their_causes_do(hears):
    a, b = found("a", "db"), found("b", "db", revision=2)
    hears(a, found("b", "cache"))
    assert hears(b) == [("changed", "db", "ab")]
    assert hears(ended(a), ended(b)) == [("resolved", "db", "ab")]


@given(st.lists(st.dictionaries(st.sampled_from("abcd"), st.sampled_from("XYxy.")), max_size=8))
def test_in_any_order_every_cause_is_said_and_every_slo_resolved_once(timeline):
    """A capital is a cause, a small letter a suspect, and a dot the end."""
    hears, latest, heard = Channel().hears, {}, []
    for revision, step in enumerate([*timeline, dict.fromkeys("abcd", ".")], 1):
        batch = []
        for slo, word in step.items():
            last = latest.get(slo)
            if (last and last.state == "resolved") or (word == "." and not last):
                continue
            make = found if word.isupper() else unsure
            latest[slo] = ended(last) if word == "." else make(slo, word.upper())
            batch.append(replace(latest[slo], revision=revision))
        heard += hears(*batch)
        causes = {v.ranking[0].service for v in batch if v.status == "found"}
        assert causes <= {cause for _, cause, _ in heard}
    resolved = "".join(slos for occasion, _, slos in heard if occasion == "resolved")
    assert sorted(resolved) == sorted(latest)
