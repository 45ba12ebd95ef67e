"""The page in Chromium."""

import re
from datetime import UTC, date, datetime

import pytest
from playwright.sync_api import expect

from benchmarks.population import ALL_ACCEPTED, populate
from physalia_etl.words.phrases import PHRASES
from scripts.sample import ARACAJU, UBATUBA, draw_picture
from tests.driving import outcomes, rows
from tests.review.browsing import press, shown, signed_in
from tests.review.reviewing import ACCEPTED, NO, Reviewer, stock

RECORDS = """SELECT source_id, municipality, occurrence.event_date
    FROM occurrence JOIN post_outcome USING (occurrence_id) ORDER BY 1"""
DAY = date(2024, 1, 15)


def test_a_queue_is_cleared_by_keyboard_alone(browser, store):
    stock(
        store,
        Clear={"tag": UBATUBA, "score": 0.8},
        Toy={"tag": ARACAJU, "score": 0.7},
        Vague={"caption": "#tbt de uma caravela no litoral da Bahia", "score": 0.6},
        Twin={"tag": UBATUBA, "score": 0.5},
    )
    with signed_in(browser, store, locale="pt-BR") as page:
        assert (page.inner_text("h1"), shown(page)) == ("Em dúvida", "Clear")
        assert "token" not in page.url
        page.wait_for_load_state("networkidle")
        loaded = page.evaluate("performance.getEntriesByType('resource').map((one) => one.name)")
        assert len({name for name in loaded if "/photos/" in name}) == 2, "this post's and the next"
        press(page, "s")
        assert (shown(page), rows(store, RECORDS)) == ("Toy", [("Clear", "Ubatuba", DAY)])
        press(page, "s")
        assert len(rows(store, RECORDS)) == 2
        press(page, "z")
        assert (shown(page), len(rows(store, RECORDS))) == ("Toy", 1)
        press(page, "2", "s")

        page.keyboard.type("ilheus")
        press(page, "Enter")
        page.keyboard.type("12/2023")
        press(page, "Enter")
        assert rows(store, RECORDS)[1] == ("Vague", "Ilhéus", date(2023, 12, 1))

        press(page, "ArrowLeft", "l")
        page.keyboard.type("itacare")
        press(page, "Enter")
        assert rows(store, RECORDS)[1][1] == "Itacaré"
        press(page, "Control+z")
        assert rows(store, RECORDS)[1][1] == "Ilhéus"

        press(page, "ArrowRight", "d", "Escape", "r", "1")
        assert "Nada para revisar" in page.inner_text("#post")
    assert outcomes(store) == {
        "Clear": ACCEPTED,
        "Toy": "rejected media",
        "Vague": ACCEPTED,
        "Twin": "duplicate repost",
    }
    assert rows(store, "SELECT DISTINCT reviewer FROM answer") == [("Ana",)]


def test_a_stale_card_shows_the_other_answer_and_a_grid_confirms_the_rest(browser, store):
    stock(store, **{f"P{n}": {"tag": UBATUBA, "score": 0.8 - n / 10} for n in range(4)})
    with signed_in(browser, store, locale="en-GB") as page:
        Reviewer(store, "Bia").answer("P0", NO)
        press(page, "y")
        assert page.inner_text("#message").startswith("Bia answered")
        assert (shown(page), rows(store, RECORDS)) == ("P0", [])
        with page.expect_navigation():
            page.keyboard.press("g")
        page.wait_for_selector(".tile :focus")
        press(page, "a", "ArrowRight", "Space")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert page.inner_text("#message") == "2 posts confirmed."
    assert [code for code, *_ in rows(store, RECORDS)] == ["P1", "P3"]


def test_on_a_phone_a_tap_on_the_map_places_the_post_and_no_page_is_too_wide(browser, store):
    album = [draw_picture(seed, 320) for seed in range(8)]
    stock(store, One={"caption": "#" + "caravela" * 30, "tag": UBATUBA, "pictures": album})
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True}
    with signed_in(browser, store, locale="pt-BR", **phone) as page:
        for question in ("place", "date"):
            expect(page.locator(f".where-when [data-do={question}]")).to_be_in_viewport(ratio=1)
        page.tap(".where-when [data-do=place]")
        page.wait_for_selector(".map.drawn .point")
        page.tap("dialog .primary")
        expect(page.locator("dialog .fault")).to_contain_text("Nenhum local está selecionado")
        page.tap(".map")
        page.wait_for_selector("#choices [aria-selected=true]")
        page.tap("dialog .primary")
        page.wait_for_selector("body:not([aria-busy]) .place .given")
        page.tap(".yes")
        page.wait_for_selector("#post .notice")
        for path in ("/find?name=One", "/lists", "/overview", "/posts", "/lists/queue/grid"):
            page.goto(path)
            assert page.evaluate("document.documentElement.scrollWidth") == 390, path
    ((lat, lon, radius_m),) = rows(
        store, "SELECT latitude, longitude, uncertainty_m FROM occurrence"
    )
    assert (lat, lon, radius_m) == pytest.approx((*UBATUBA[1:], 500), abs=0.003)


def test_on_a_phone_the_seasons_open_on_the_latest_months_with_their_names(browser, store):
    sure = {"tag": UBATUBA, "score": 0.95}
    stock(store, Old=sure | {"posted": "2022-06-15 15:00"}, New=dict(sure))
    with signed_in(browser, store, viewport={"width": 390, "height": 700}) as page:
        page.goto("/overview?region=SP")
        page.locator(".scroller").scroll_into_view_if_needed()
        expect(page.locator(".scroller a[href*='month=2024-01']")).to_be_in_viewport(ratio=0.9)
        expect(page.locator(".row-name").first).to_be_in_viewport(ratio=0.9)


def test_the_overviews_map_leads_to_the_posts_and_back(browser, store):
    sure = {"score": 0.95}
    stock(store, A={"tag": UBATUBA} | sure, B={"tag": UBATUBA} | sure, C={"tag": ARACAJU} | sure)
    with signed_in(browser, store) as page:
        page.goto("/overview?region=SP")
        page.wait_for_selector(".map.drawn")
        page.click(".bubble")
        expect(page.locator(".post")).to_have_count(2)
        page.go_back()
        page.hover(".bubble")
        while not page.locator(".point").count():
            before = page.url
            page.mouse.wheel(0, -300)
            page.wait_for_url(lambda url, before=before: url != before)
            page.wait_for_timeout(300)
        expect(page.locator(".radius")).to_have_count(1)
        view = page.url
        with page.expect_navigation():
            page.click(".language button")
        page.click(".point")
        expect(page.locator(".post")).to_have_count(2)
        page.go_back()
        expect(page.locator(".point")).to_have_count(1)
        assert page.url == view

        page.fill("[name=since]", "2024-02-01"), page.fill("[name=until]", "2024-01-01")
        page.click(".filters .primary")
        expect(page.locator("[name=since]")).to_have_value("2024-01-01")
        expect(page.locator("[name=region]")).to_have_value("SP")


def test_a_change_of_language_and_the_browsers_back_keep_her_place(browser, store):
    stock(store, **{f"P{n}": {"tag": UBATUBA, "score": 0.8 - n / 10} for n in range(4)})
    with signed_in(browser, store) as page:
        press(page, "ArrowRight", "ArrowRight")
        with page.expect_navigation():
            page.click(".language button")
        assert (page.inner_text("h1"), shown(page)) == ("Em dúvida", "P2")
        page.goto("/lists"), page.go_back()
        press(page, "ArrowLeft")
        assert shown(page) == "P1"
        press(page, "ArrowRight", "ArrowRight")
        assert shown(page) == "P3"


def test_on_a_phone_tick_all_ticks_only_what_was_shown(browser, store):
    stock(store, **{f"P{n}": {"caption": "No litoral da Bahia", "score": 0.95} for n in range(10)})
    with signed_in(browser, store, viewport={"width": 390, "height": 700}) as page:
        page.goto("/lists/queue/grid")
        expect(page.locator(".tile").first).to_contain_text("The place is vague")
        page.click("[data-do=all]")
        expect(page.locator(".tile :checked")).to_have_count(4)
        with page.expect_navigation():
            page.click("[data-do=confirm]")
        assert page.inner_text("#message") == "4 posts confirmed. 4 are not records yet."


def test_the_card_outlines_the_crop_and_names_the_picture_that_decided(browser, store, monkeypatch):
    wide = [draw_picture(seed, 320).resize((400, 200)) for seed in range(3)]
    stock(store, One={"tag": UBATUBA, "pictures": wide})
    monkeypatch.setitem(PHRASES, "description.invented", ["Um balão", "A balloon"])
    decide = """UPDATE score SET crop = '{0.5, 0, 1, 0.5}', descriptions = '{invented, unknown}',
        best_picture = (SELECT sha256 FROM post_picture ORDER BY position OFFSET 1 LIMIT 1)"""
    rows(store, decide)
    with signed_in(browser, store) as page:
        page.wait_for_selector(".crop.fitted")
        frame, crop = (page.locator(one).first.bounding_box() for one in (".frame", ".crop rect"))
        assert (crop["width"], crop["height"]) == pytest.approx(
            (frame["width"] / 2, frame["width"] / 4), abs=6
        )
        assert page.inner_text(".deciding") == "The outlined part of picture 2 of 3 decided."
        assert page.locator(".descriptions q").all_inner_texts() == ["A balloon"]


def test_a_crowded_bulletin_prints_on_one_page(browser, store):
    populate(store, 200, ALL_ACCEPTED)
    crowd = (
        "UPDATE occurrence SET event_date = :day, event_date_end = :day, locality = :beach || score"
    )
    rows(store, crowd, day=DAY, beach="Praia de nome muito comprido " * 3)
    waiting = "UPDATE decision SET (outcome, reason) = (:outcome, :reason) WHERE post_id = :id"
    rows(store, waiting, outcome="pending", reason="score", id=1)
    rows(store, waiting, outcome="review", reason="no_date", id=2)
    rows(store, "UPDATE post SET posted_at = :day", day=datetime(2024, 1, 16, tzinfo=UTC))
    rows(store, "DELETE FROM enrichment WHERE post_id < 3")
    rows(store, "UPDATE enrichment SET event_date = '2024-01-01', event_date_end = '2024-02-01'")
    rows(store, "INSERT INTO collection_effort VALUES ('instagram', 'x', :day, 'failed')", day=DAY)
    with browser.new_page() as page:
        page.set_content(Reviewer(store).get(f"/bulletin?until={DAY}").text)
        assert page.locator(".uncounted li").count() == 4
        assert "Demais municípios" in page.inner_text("table")
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 1
