"""The live precision and miss rate."""

from importlib.resources import files
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from benchmarks.population import ALL_ACCEPTED, populate
from physalia_etl.outcome import Outcome
from physalia_etl.review.samples import error_rate
from physalia_etl.store.review import samples
from physalia_etl.store.review.samples import Findings
from scripts.sample import UBATUBA
from tests.driving import rows
from tests.review.reviewing import NO, YES, Reviewer, stock


def qualities(reviewer):
    return [" ".join(panel.text.split()) for panel in reviewer.see("/lists").select(".quality")]


def test_only_drawn_posts_count_and_a_wrong_town_is_an_error(store):
    stock(store, **{f"P{number}": {"tag": UBATUBA, "score": 0.95} for number in range(7)})
    ana = Reviewer(store)
    ana.answer("P0", NO)
    assert "Not measured yet" in qualities(ana)[0]
    first, skipped, wrong, moved, last, _ = ana.shortcodes("accepted-sample")
    ana.answer(moved, ana.place("Aracaju"), within="accepted-sample")
    for code, answer in ((first, YES), (wrong, NO), (moved, YES), (last, YES)):
        ana.answer(code, answer, within="accepted-sample")
    assert "50% of the posts" in qualities(ana)[0]
    assert "checked; errors: 2. Skipped, which widens the interval: 1." in qualities(ana)[0]
    assert ana.shortcodes("accepted-sample")[0] == skipped
    ana.undo()
    assert "3 posts checked" in qualities(ana)[0]


def test_a_rejected_post_is_a_miss_only_if_it_becomes_a_record(store):
    stock(store, Missed={"tag": UBATUBA, "score": 0.1}, Unplaced={"score": 0.95})
    stock(store, **{code: {"tag": UBATUBA, "score": 0.1} for code in ("Toy", "Ship")})
    ana = Reviewer(store)
    for code in ana.shortcodes("rejected-sample"):
        ana.answer(code, NO if code in ("Toy", "Ship") else YES, within="rejected-sample")
    assert "25% of the posts" in qualities(ana)[1]


def test_draws_follow_neither_age_nor_score_and_belong_to_one_bundle(store):
    populate(store, 1000, ALL_ACCEPTED)
    with store.engine.begin() as connection:
        connection.exec_driver_sql("SELECT setseed(0.1)")
        for _ in range(30):
            samples.draw(connection, Outcome.ACCEPTED, "another bundle")
    query = """SELECT count(DISTINCT post_id), avg(post_id)::float, avg(score)
        FROM sample_draw JOIN score USING (post_id)"""
    assert rows(store, query) == [(300, pytest.approx(500, abs=45), pytest.approx(0.95, abs=0.005))]
    assert len(list(islice(Reviewer(store).walk("accepted-sample"), 12))) == 12
    assert rows(store, "SELECT count(*) FROM sample_draw") == [(320,)]


def test_the_upgrade_keeps_earlier_answers_on_drawn_posts_but_not_those_of_a_grid(store):
    stock(store, **{f"P{number}": {"tag": UBATUBA, "score": 0.95} for number in range(4)})
    ana = Reviewer(store)
    right, wrong, *ticked = ana.walk("accepted-sample")
    ana.answer(right, YES), ana.answer(wrong, NO)
    ana.post("/confirmations", json={"seen": {c["data-post"]: c["data-seen"] for c in ticked}})
    assert "Not measured yet" in qualities(ana)[0]
    script = (files("physalia_etl.sql") / "migrations/0003/70_review.sql").read_text("utf-8")
    rows(store, script[script.index("INSERT INTO sample_check") :])
    assert "2 posts checked; errors: 1." in qualities(ana)[0]


@given(st.integers(1, 400), st.floats(0, 1), st.integers(1, 50))
def test_the_interval_is_wilsons_and_skipping_only_widens_it(checked, share, skipped):
    errors = round(checked * share)
    plain, wider = (error_rate(Findings(checked, errors, count, 0)) for count in (0, skipped))
    expected = binomtest(errors, checked).proportion_ci(method="wilson")
    assert (plain.low, plain.high) == pytest.approx(tuple(expected))
    assert 0 <= wider.low <= plain.low <= plain.value <= plain.high <= wider.high <= 1
