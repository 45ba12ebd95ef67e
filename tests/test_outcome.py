from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from physalia_etl.evidence import PlaceKind, Score, Verdict
from physalia_etl.outcome import Facts, Outcome, Stage, decide

YES, UNSURE, NO = Score(Verdict.YES), Score(Verdict.UNSURE), Score(Verdict.NO)
TELLING = Score(Verdict.NO, caption_suggests_sighting=True)
SIGHTING = Facts(place=PlaceKind.COAST, has_date=True, has_picture=True, score=YES)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, "accepted criteria_met"),
        ({"place": None}, "pending enrich"),
        ({"score": None}, "pending score"),
        ({"score": None, "failing_stage": Stage.SCORE}, "set_aside score"),
        ({"failing_stage": Stage.FILTER}, "set_aside filter"),
        ({"place": None, "failing_stage": Stage.ENRICH}, "set_aside enrich"),
        ({"is_rejected_by_person": True, "is_repost": True}, "rejected reviewed"),
        ({"is_repost": True, "is_same_report": True, "score": None}, "duplicate repost"),
        ({"is_repost": True, "place": PlaceKind.FOREIGN}, "duplicate repost"),
        ({"is_repost": True, "animal_answer": Verdict.YES}, "duplicate repost"),
        ({"is_same_report": True}, "duplicate same_report"),
        ({"place": PlaceKind.FOREIGN, "score": None}, "rejected foreign"),
        ({"place": PlaceKind.FOREIGN, "has_picture": False}, "rejected foreign"),
        ({"has_picture": False, "score": TELLING}, "review no_picture"),
        ({"has_picture": False, "score": YES}, "rejected no_picture"),
        ({"has_picture": False, "score": None}, "pending score"),
        ({"has_picture": False, "score": None, "place": PlaceKind.INLAND}, "rejected no_picture"),
        ({"has_picture": False, "animal_answer": Verdict.YES}, "accepted criteria_met"),
        ({"score": NO}, "rejected media"),
        ({"score": NO, "place": PlaceKind.HINT}, "rejected media"),
        ({"score": NO, "place": PlaceKind.INLAND}, "rejected media_and_location"),
        ({"score": NO, "place": PlaceKind.NONE}, "rejected media_and_location"),
        ({"animal_answer": Verdict.NO}, "rejected media"),
        ({"score": NO, "animal_answer": Verdict.YES}, "accepted criteria_met"),
        ({"score": UNSURE, "place": PlaceKind.INLAND}, "rejected location"),
        ({"score": UNSURE, "place": PlaceKind.NONE}, "rejected no_place"),
        ({"score": UNSURE, "place": PlaceKind.HINT}, "review uncertain"),
        ({"animal_answer": Verdict.UNSURE}, "review uncertain"),
        ({"place": PlaceKind.HINT, "has_date": False}, "review vague_place"),
        ({"place": PlaceKind.CONFLICT}, "review place_conflict"),
        ({"has_date": False}, "review no_date"),
    ],
)
def test_the_first_row_that_fits_decides(changes, expected):
    decision = decide(replace(SIGHTING, **changes))
    assert f"{decision.outcome} {decision.reason}" == expected


any_score = st.sampled_from([YES, UNSURE, NO, TELLING])
any_facts = st.builds(
    Facts,
    place=st.none() | st.sampled_from(PlaceKind),
    score=st.none() | any_score,
    animal_answer=st.none() | st.sampled_from(Verdict),
    is_rejected_by_person=st.booleans(),
    is_repost=st.booleans(),
    is_same_report=st.booleans(),
)


@given(any_facts)
def test_a_post_is_accepted_exactly_when_it_meets_every_criterion(facts):
    seen = facts.has_picture and facts.score == YES
    is_animal = facts.animal_answer == Verdict.YES if facts.animal_answer else seen
    is_barred = facts.is_repost or facts.is_same_report or facts.is_rejected_by_person
    meets = is_animal and facts.place == PlaceKind.COAST and facts.has_date and not is_barred
    assert (decide(facts).outcome == Outcome.ACCEPTED) == meets


@given(any_facts, any_score)
def test_a_score_that_is_not_awaited_could_not_change_the_outcome(facts, score):
    unscored = decide(replace(facts, score=None))
    assert unscored.reason == "score" or decide(replace(facts, score=score)) == unscored
