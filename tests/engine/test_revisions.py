import pytest
from msgspec.structs import replace

from rootward.engine.revisions import is_news, stands
from rootward.model.verdict import Diagnosis, RankedService


def diagnosis(status, **scores):
    ranking = tuple(
        RankedService(
            service=name,
            role="cause" if status == "found" and place == 0 else "suspect",
            score=score,
            share=None,
            evidence=(),
        )
        for place, (name, score) in enumerate(scores.items())
    )
    return Diagnosis(onset=0, status=status, reason="", ranking=ranking)


def edited(original, place, **fields):
    ranking = list(original.ranking)
    ranking[place] = replace(ranking[place], **fields)
    return replace(original, ranking=tuple(ranking))


FOUND = diagnosis("found", db=0.9, api=0.05)
UNSURE = diagnosis("inconclusive", db=0.5, api=0.4)


def test_drifting_figures_and_other_suspects_are_no_news():
    later = replace(diagnosis("found", db=0.8, mail=0.1), confidence=0.85, reason="other words")
    assert not is_news(FOUND, later)


@pytest.mark.parametrize(
    "change",
    [
        {"service": "cache"},
        {"kind": "traffic"},
        {"finding": "oom_kill"},
        {"slice": {"tenant": "acme"}},
        {"pod": "db-1"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_anything_that_on_call_would_act_on_is_news(change):
    assert is_news(FOUND, edited(FOUND, 0, **change))


def test_a_second_cause_a_new_status_and_a_first_ranking_are_news():
    assert is_news(FOUND, edited(FOUND, 1, role="cause"))
    assert is_news(UNSURE, FOUND)
    assert is_news(diagnosis("inconclusive"), UNSURE)


def test_the_finding_of_a_mere_suspect_is_no_news():
    assert not is_news(UNSURE, edited(UNSURE, 0, finding="saturation"))


@pytest.mark.parametrize("last", [FOUND, UNSURE], ids=["found", "inconclusive"])
@pytest.mark.parametrize(
    ("latest", "is_kept"),
    [
        (diagnosis("inconclusive", api=0.5, db=0.4), True),
        (diagnosis("inconclusive", api=0.7, db=0.1), False),
        (diagnosis("inconclusive", api=0.3), False),
        (diagnosis("found", api=0.9, db=0.05), False),
        (edited(diagnosis("inconclusive", db=0.6), 0, kind="traffic"), False),
    ],
    ids=["slightly better", "clearly better", "gone", "found", "only its namesake"],
)
def test_an_answer_gives_way_only_to_clearly_better_evidence(last, latest, is_kept):
    assert stands(last, latest) == is_kept


def test_a_cause_is_not_withdrawn_while_it_is_still_first():
    assert stands(FOUND, UNSURE)


def test_fresh_figures_for_the_same_answer_are_taken():
    assert not stands(UNSURE, diagnosis("inconclusive", db=0.6, api=0.3))
    assert not stands(FOUND, edited(FOUND, 0, finding="oom_kill"))


def test_any_ranking_replaces_none():
    assert not stands(diagnosis("insufficient_data"), UNSURE)
