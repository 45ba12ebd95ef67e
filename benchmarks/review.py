"""How fast the review page answers as the database grows, over HTTP on loopback, and how smoothly
Chromium moves its map.

python -m benchmarks.review [--posts N]... [--all-accepted]
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, pairwise
from statistics import median, quantiles
from typing import Annotated

import httpx
import typer
from bs4 import BeautifulSoup

from benchmarks.population import draw_pictures, populated_store
from physalia_etl.outcome import Stage
from physalia_etl.pipeline.process import apply_answers
from physalia_etl.store import queue
from physalia_etl.store.db.database import Store
from scripts.screenshot import chromium, serving

ROUNDS = 5
PICTURE_SIDE = 1080
ANSWERS = {
    "an answer, to its effect": {"question": "animal", "is_yes": True},
    "a count, to its effect": {"question": "count", "animals": "30", "stings": "2"},
}
PAGES = (
    *("/lists", "/lists/machine", "/lists/machine/grid", "/lists/machine/size"),
    *("/overview", "/overview?region=SP", "/overview?since=2023-01-01&until=2023-12-31"),
    *("/overview?verification=ValidatedByHuman", "/overview?source=sheet&dataset=rondas"),
    *("/map/base.json", "/places?name=praia+do+f", "/places/at?lat=-23.44&lon=-45.06"),
    *("/posts", "/posts?words=praia+ilheus", "/find?name=Invented7", "/bulletin?week=2023-01-18"),
    *("/occurrences.csv", "/map.svg", "/map.csv", "/seasonality.svg", "/seasonality.csv"),
)
RECORD_FRAMES = """() => {
    window.frameTimes = [];
    const note = (time) => (frameTimes.push(time), requestAnimationFrame(note));
    requestAnimationFrame(note);
}"""

# A name, and the requests whose median time stands beside it.
Requests = Iterator[tuple[str, list[Callable[[], httpx.Response]]]]


def milliseconds(request: Callable[[], httpx.Response]) -> float:
    start = time.perf_counter()
    request().raise_for_status()
    return 1000 * (time.perf_counter() - start)


def attribute(card: str, name: str) -> str:
    return re.findall(f'{name}="(.*?)"', card)[0]


def walk(client: httpx.Client, name: str) -> Iterator[httpx.Response]:
    after = {}
    while "data-post" in (reply := client.get(f"/lists/{name}/next", params=after)).text:
        yield reply
        after = {
            "rank": attribute(reply.text, "data-rank"),
            "post_id": attribute(reply.text, "data-post"),
        }


def answering(store: Store, client: httpx.Client, name: str) -> Requests:
    """The posts first get what a run would have left: files, fingerprints and real places."""
    cards = islice(walk(client, name), ROUNDS)
    post_ids = [int(attribute(card.text, "data-post")) for card in cards]
    with store.engine.begin() as connection:
        draw_pictures(store, connection, post_ids, PICTURE_SIDE)
        queue.enqueue(connection, Stage.ENRICH, post_ids)
    apply_answers(store, post_ids)
    paths = [f"/posts/{post_id}" for post_id in post_ids]

    def on_card(path: str, name: str) -> str:
        return attribute(client.get(f"{path}/card").text, name)

    yield "a picture", [partial(client.get, on_card(path, 'class="photo" src')) for path in paths]
    for dialog in ("place", "date", "count", "duplicate"):
        yield f"the {dialog} dialog", [partial(client.get, f"{path}/{dialog}") for path in paths]
    for title, answer in ANSWERS.items():
        bodies = {path: {"seen": on_card(path, "data-seen"), "answer": answer} for path in paths}
        yield title, [partial(client.post, f"{path}/answers", json=bodies[path]) for path in paths]
    yield "undo", [partial(client.post, "/undo")] * ROUNDS


def browsing(client: httpx.Client) -> Requests:
    """The pages, and the lists of posts behind the overview's largest counts."""
    page = BeautifulSoup(client.get("/overview").text, "html.parser")
    links = {
        **{path: path for path in PAGES},
        "posts of the largest municipality": page.select(".bars a")[0]["href"],
        "posts of a month's bar": page.select("svg a")[0]["href"],
        "posts of an outcome": page.select(".bars a:has(.badge)")[0]["href"],
        "the map's points": "/map/points.json?west=-40&south=-14&east=-37&north=-11&zoom=9",
    }
    for name, link in links.items():
        yield name, [partial(client.get, link)] * ROUNDS


def requests(store: Store, client: httpx.Client, all_accepted: bool) -> Requests:
    lists = ["machine", "accepted-sample"]
    if not all_accepted:
        lists = ["queue", *lists, "no-place", "stings", "duplicates", "rejected-sample"]
    for name in lists:
        yield f"next post: {name}", [partial(next, walk(client, name))] * ROUNDS
    yield from answering(store, client, lists[0])
    yield from browsing(client)


def timings(store: Store, link: str, all_accepted: bool) -> Iterator[tuple[str, list[float]]]:
    with httpx.Client(
        base_url=link.split("?")[0],
        cookies={"physalia_reviewer": "Ana"},
        timeout=60,
        trust_env=False,
        follow_redirects=True,
    ) as client:
        client.get(link)
        for name, rounds in requests(store, client, all_accepted):
            yield name, [milliseconds(request) for request in rounds]


def moving_the_map(link: str) -> None:
    """Milliseconds between frames while the map is dragged and zoomed, drawn without a GPU."""
    with chromium() as browser:
        page = browser.new_page()
        page.goto(link.replace("/?", "/overview?") + "#6/-12.9/-38.4")
        page.wait_for_selector(".map.drawn")
        page.evaluate(RECORD_FRAMES)
        for wheel in (-200, -200, -200, -200, 200, 200, 200, 200):
            page.mouse.move(300, 450)
            page.mouse.down()
            page.mouse.move(300 + wheel / 4, 450 + wheel / 2, steps=20)
            page.mouse.up()
            page.mouse.wheel(0, wheel)
            page.wait_for_timeout(400)
        gaps = [later - sooner for sooner, later in pairwise(page.evaluate("frameTimes"))]
    print(
        f"the map's frames: median {median(gaps):.0f} ms, 95th percentile "
        f"{quantiles(gaps, n=20)[-1]:.0f} ms, worst {max(gaps):.0f} ms, of {len(gaps)}"
    )


def main(
    posts: Annotated[list[int], typer.Option(min=1000)] = [1000, 100_000],  # noqa: B006
    all_accepted: bool = False,
) -> None:
    table = defaultdict(list)
    for count in posts:
        with populated_store(count, all_accepted) as store, serving(store) as link:
            for name, times in timings(store, link, all_accepted):
                table[name].append(f"{median(times):>8.0f}{max(times):>7.0f}")
            if count == max(posts):
                moving_the_map(link)
    print(f"{'Posts stored':44}", *(f"{count:>15,}" for count in posts))
    print(f"{'Milliseconds':44}", *[f"{'median':>8}{'worst':>7}"] * len(posts))
    for name, row in table.items():
        print(f"{name:44}", *row)


if __name__ == "__main__":
    typer.run(main)
