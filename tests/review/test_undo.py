"""Whatever two reviewers do, undoing it all leaves things as they began."""

import random

from physalia_etl.pipeline.own_places import add_places
from physalia_etl.pipeline.process import apply_answers
from physalia_etl.places.own.entries import OwnPlace
from scripts.sample import ARACAJU, CASCAIS, draw_picture
from tests.driving import rows
from tests.review.reviewing import KIOSK, NO, REJECT, YES, Reviewer, stock

STATE = (
    # Two events that join keep one id, so an event is known here by its records.
    """SELECT to_jsonb(occurrence) - 'event_id',
        min(occurrence_id::text) OVER (PARTITION BY event_id)
    FROM occurrence ORDER BY occurrence_id""",
    "TABLE standing_answer ORDER BY id",
    "TABLE own_place ORDER BY key",
    "TABLE post_outcome ORDER BY source_id",
    "TABLE review_step",
    "SELECT to_jsonb(field_report) - 'event_id' FROM field_report ORDER BY report_id",
)
SEQUENCES, STEPS = 4, 10


def stock_entangled_posts(store):
    """They share tags, a picture, or an author and words."""
    report = {"caption": "Caravela na areia hoje cedo", "author": "someone", "tag": ARACAJU}
    picture = {"pictures": [draw_picture(1, 320)], "score": 0.95}
    described = {
        "A": {"tag": KIOSK, "score": 0.95},
        "B": {"tag": KIOSK} | picture,
        "C": {"tag": ARACAJU, "posted": "2024-01-20 15:00"} | picture,
        "D": dict(report),
        "E": report | {"score": 0.95, "posted": "2024-01-16 15:00"},
        "F": {"tag": CASCAIS, "score": 0.95},
    }
    stock(store, **described)
    ((tag_id,),) = rows(store, "SELECT geotag ->> 'tag_id' FROM post WHERE source_id = 'A'")
    add_places(store, [OwnPlace("tag", KIOSK[0], tag_id, ibge_code=3555406)])
    apply_answers(store, [post_id for (post_id,) in rows(store, "SELECT id FROM post")])
    return list(described)


def take_step(reviewer, dice, codes, answers):
    one, other = dice.sample(codes, 2)
    card, roll = reviewer.card(one), dice.random()
    if offer := card.select_one("[data-do=copy]"):
        path = f"/posts/{offer['data-post']}/copy-to-original"
        reviewer.post(path, json={"seen": offer["data-seen"]}).raise_for_status()
    elif roll < 0.25:
        reviewer.merge(one, other)
    elif roll < 0.35:
        seen = {each["data-post"]: each["data-seen"] for each in (card, reviewer.card(other))}
        reviewer.post("/confirmations", json={"seen": seen}).raise_for_status()
    else:
        reviewer.answer(card, dice.choice(answers))


def test_undoing_every_step_in_any_order_restores_records_answers_and_own_places(store):
    codes, ana = stock_entangled_posts(store), Reviewer(store)
    team = (ana, Reviewer(store, "Bia", ana.app))
    places = [ana.place("Ilhabela"), ana.place("Ilhéus")]
    places += [{"question": "place", "place": {"kind": kind}} for kind in ("foreign", "none")]
    answers = [
        *(YES, NO, REJECT, {"question": "duplicate", "is_yes": False}),
        *({"question": "date", "dates": dates} for dates in ("12/2023", None)),
        {"question": "count", "animals": "2 a 10", "stings": "3"},
        places[0],
        *(place | {"whole_tag": True} for place in places * 2),
    ]
    began = [rows(store, query) for query in STATE]
    assert len(began[0]) == 3
    for seed in range(SEQUENCES):
        dice, to_undo = random.Random(seed), []
        for _ in range(STEPS):
            if to_undo and dice.random() < 0.2:
                to_undo.pop(dice.randrange(len(to_undo))).undo()
            to_undo.append(dice.choice(team))
            take_step(to_undo[-1], dice, codes, answers)
        for reviewer in dice.sample(to_undo, len(to_undo)):
            reviewer.undo()
        assert [rows(store, query) for query in STATE] == began, seed
