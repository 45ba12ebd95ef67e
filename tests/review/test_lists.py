import io

from PIL import Image

from benchmarks.population import WITH_COUNTS, populate
from physalia_etl.store.evidence import cases
from physalia_etl.store.models import bundles
from physalia_etl.store.posts import posts
from scripts.sample import CASCAIS, UBATUBA, draw_picture
from tests.driving import outcomes, rows
from tests.review.reviewing import NO, YES, Reviewer, stock


def test_each_list_holds_its_posts_in_its_order(store):
    scores = {"Low": 0.3, "High": 0.8, "TieA": 0.5, "TieB": 0.5, "Sure": 0.99, "Less": 0.91}
    stock(store, **{code: {"tag": UBATUBA, "score": score} for code, score in scores.items()})
    stock(store, Lost={"score": 0.95}, Faint={}, Abroad={"tag": CASCAIS})
    ana = Reviewer(store)
    queue = ana.shortcodes("queue")
    assert (queue[0], sorted(queue[1:3]), queue[3:]) == ("High", ["TieA", "TieB"], ["Low"])
    assert ana.shortcodes("machine") == ["Less", "Sure"]
    assert ana.shortcodes("no-place") == ["Lost"]
    ana.answer("Sure", YES), ana.answer("Low", NO)
    assert (ana.shortcodes("machine"), ana.shortcodes("answered")) == (["Less"], ["Low", "Sure"])
    sizes = [count.text for count in ana.see("/lists").select(".lists strong")]
    assert sizes == ["3", "1", "1", "0", "0", "0", "2"]


def test_a_post_that_was_never_enriched_is_shown_with_its_failure(store):
    stock(store, One={"tag": UBATUBA})
    rows(store, "DELETE FROM enrichment; DELETE FROM decision")
    rows(store, "INSERT INTO work SELECT 'enrich', id, 3, true, 'KeyError: 7' FROM post")
    ana = Reviewer(store)
    (card,) = ana.walk("set-aside")
    assert card.select_one(".fault").text == "enrich: KeyError: 7"
    for dialog in ("place", "date", "duplicate"):
        assert ana.see(f"/posts/{card['data-post']}/{dialog}").dialog


def test_two_reviewers_are_given_different_posts(store):
    stock(store, A={"tag": UBATUBA, "score": 0.8}, B={"tag": UBATUBA})
    ana = Reviewer(store)
    bia, caio = (Reviewer(store, name, ana.app) for name in ("Bia", "Caio"))
    assert [next(one.walk("queue"))["data-shortcode"] for one in (ana, bia, ana)] == list("ABA")
    assert "2 posts are left" in caio.see("/").text


def test_a_card_names_the_frame_that_decided_and_counts_a_video_once(store):
    stock(store, One={"tag": UBATUBA, "pictures": [draw_picture(seed, 320) for seed in range(4)]})
    as_frames = """UPDATE post_picture SET position = 1, video_ms = (4 - position) * 32500
        WHERE position > 1"""
    rows(store, as_frames)
    decide = (
        "UPDATE score SET best_picture = (SELECT sha256 FROM post_picture WHERE video_ms = :ms)"
    )
    rows(store, decide, ms=65000)
    card = Reviewer(store).card("One")
    assert card.select_one(".deciding").text == "The video's frame at 1:05 decided (item 2 of 2)."
    assert [label.text for label in card.select(".album b")] == ["1:05", "1", "2", "0:32"]


def test_a_card_marks_the_place_words_and_serves_a_picture_of_screen_size(store):
    caption = "🌊🌊 Achei em Ubatuba hoje"
    stock(store, One={"caption": caption, "pictures": [Image.new("RGB", (4000, 3000), "teal")]})
    ana = Reviewer(store)
    card = ana.card("https://www.instagram.com/p/One/")
    assert (card.select_one(".caption").text, card.mark.text) == (caption, "Ubatuba")
    assert Image.open(io.BytesIO(ana.get(card.img["src"]).content)).size == (1440, 1080)
    store.photos.path(*rows(store, "SELECT sha256 FROM picture")[0]).unlink()
    assert ana.get(card.img["src"]).status_code == 404
    assert "No picture" in ana.card("One").text


def test_the_place_dialog_offers_only_what_the_caption_names(store):
    stock(
        store,
        Tags={"caption": "Caravela! #portodegalinhas #brasil #nordeste"},
        Common={"caption": "Caravela na Praia Brava"},
        Late={"caption": "Caravela #usa #france #italy #england #mexico #ubatuba #saoluisma"},
    )
    ana = Reviewer(store)
    offered = {
        code: ana.see(f"/posts/{ana.card(code)['data-post']}/place").select("[data-place] b")
        for code in ("Tags", "Common", "Late")
    }
    assert [name.text for name in offered["Tags"]] == ["Porto de Galinhas, Ipojuca (PE)"]
    assert {"Ubatuba (SP)", "São Luís (MA)"} <= {name.text for name in offered["Late"]}
    assert len(offered["Common"]) > 3
    assert all("Brava" in name.text for name in offered["Common"])


def test_the_place_dialog_keeps_the_tags_own_point(store):
    stock(store, One={"caption": "Caravela em Ubatuba", "tag": ("Ubatuba", *UBATUBA[1:3])})
    ana = Reviewer(store)
    first = ana.see(f"/posts/{ana.card('One')['data-post']}/place").select_one("[data-place]")
    assert '"geo"' in first["data-place"]


def test_a_body_that_is_no_json_is_named_as_the_fault(store):
    for content in (b"{", b"\xff"):
        headers = {"Content-Type": "application/json"}
        reply = Reviewer(store).post("/confirmations", content=content, headers=headers)
        assert "not valid: body" in reply.text


def test_every_page_opens_on_an_empty_database(store):
    ana = Reviewer(store)
    pages = ["/", "/lists", "/overview", "/posts", "/lists/machine/grid", "/lists/accepted-sample"]
    for language in ("pt", "en"):
        ana.headers["Accept-Language"] = f"es,{language};q=0.5"
        assert {ana.see(path).html["lang"] for path in pages} == {language}


def test_bad_addresses_get_a_message(store):
    ana = Reviewer(store)
    for path in (
        "/lists/none",
        "/posts/0",
        f"/posts/{2**64}",
        "/posts/7",
        "/find?name=%00",
        "/photos/abc/large",
        "/places/at?lat=nan&lon=0",
        "/overview?since=yesterday",
        "/overview?region=Minas",
        "/bulletin?week=0001-01-01",
        "/bulletin?week=9999-12-31",
        "/seasonality.svg",
        "/occurrences.csv?source=nothing",
        "/posts?page=0",
        "/posts?municipality=99999999999",
        "/posts?reason=none",
        "/map/points.json?west=a",
    ):
        reply = ana.get(path, headers={"Accept": "text/html"})
        assert (reply.status_code // 100, "That did not work" in reply.text) == (4, True), path


def test_the_benchmarks_population_agrees_with_the_outcome_rule(store):
    populate(store, 600, WITH_COUNTS)
    with store.engine.connect() as connection:
        version = bundles.active(connection, store.settings).id
        found = cases.read(connection, posts.all_ids(connection))
    decided = {case.source_id: case.decision(version) for case in found}
    assert {code: f"{one.outcome} {one.reason}" for code, one in decided.items()} == outcomes(store)
