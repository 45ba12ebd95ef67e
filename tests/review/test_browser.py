"""The page in Chromium."""

import re
from contextlib import contextmanager
from datetime import date

import pytest

from benchmarks.population import populate
from scripts.sample import ARACAJU, UBATUBA, draw_picture
from scripts.screenshot import chromium, serving, sign_in
from tests.driving import outcomes, rows
from tests.review.reviewing import ACCEPTED, NO, Reviewer, stock

RECORDS = """SELECT source_id, municipality, occurrence.event_date
    FROM occurrence JOIN post_outcome USING (occurrence_id) ORDER BY 1"""
VIEW = "{...document.querySelector('.canvas svg').dataset}"
DAY = date(2024, 1, 15)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@contextmanager
def visit(browser, store, **options):
    """Signed in as Ana. No script may fail, and nothing may be asked of another host."""
    with serving(store) as link, browser.new_context(**options) as context:
        page, faults, origin = context.new_page(), [], link.split("?")[0]
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(origin) or faults.append(sent.url))
        sign_in(page, link, "Ana")
        yield page
    assert faults == []


def press(page, *keys):
    """Each key in turn, waiting as a person would until the page has done what it asks."""
    for key in keys:
        page.keyboard.press(key)
        page.wait_for_selector("body:not([aria-busy])")


def shown(page):
    return page.get_attribute("#post > *", "data-shortcode")


def test_a_queue_is_cleared_by_keyboard_alone(browser, store):
    stock(
        store,
        Clear={"tag": UBATUBA, "score": 0.8},
        Toy={"tag": ARACAJU, "score": 0.7},
        Vague={"caption": "#tbt de uma caravela no litoral da Bahia", "score": 0.6},
        Twin={"tag": UBATUBA, "score": 0.5},
    )
    with visit(browser, store, locale="pt-BR") as page:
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
    with visit(browser, store, locale="en-GB") as page:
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
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True}
    with visit(browser, store, locale="pt-BR", **phone) as page:
        with page.expect_response(re.compile("places/map")):
            page.tap("button[data-do=place]")
        page.tap(".canvas")
        page.wait_for_selector("#choices [aria-selected=true]")
        page.tap("dialog .primary")
        page.wait_for_selector("body:not([aria-busy]) .place .said")
        page.tap(".yes")
        page.wait_for_selector("#post .notice")
        origin = page.url.rstrip("/")
        for path in ("/find?name=One", "/lists", "/overview", "/lists/queue/grid"):
            page.goto(origin + path)
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
    ((lat, lon, radius_m),) = rows(
        store, "SELECT latitude, longitude, uncertainty_m FROM occurrence"
    )
    assert (lat, lon, radius_m) == pytest.approx((*UBATUBA[1:], 500), abs=0.003)


def test_the_wide_map_zooms_at_a_click_and_can_be_dragged(browser, store):
    def view_after(gesture):
        before = page.evaluate(f"JSON.stringify({VIEW})")
        gesture()
        page.wait_for_function(f"(before) => JSON.stringify({VIEW}) !== before", arg=before)
        return {name: float(value) for name, value in page.evaluate(f"({VIEW})").items()}

    def drag():
        page.mouse.down(), page.mouse.move(900, 450), page.mouse.up()

    stock(store, One={"caption": "Na Praia Grande"})
    with visit(browser, store) as page:
        press(page, "p")
        zoomed = view_after(lambda: page.mouse.click(800, 400))
        assert zoomed["widthKm"] < 2000
        moved = view_after(drag)
        assert (moved["lon"] < zoomed["lon"], moved["lat"] > zoomed["lat"]) == (True, True)
        assert page.locator("#choices [aria-selected=true]").count() == 0


def test_a_crowded_bulletin_prints_on_one_page(browser, store):
    populate(store, 200, all_accepted=True)
    crowd = (
        "UPDATE occurrence SET event_date = :day, event_date_end = :day, locality = :beach || score"
    )
    rows(store, crowd, day=DAY, beach="Praia de nome muito comprido " * 3)
    with browser.new_page() as page:
        page.set_content(Reviewer(store).get(f"/bulletin?until={DAY}").text)
        assert "Demais municípios" in page.inner_text("table")
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == 1
