"""One post: its card, its pictures, the dialogs that fix it, and the answers."""

import io
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path, Query, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from physalia_etl.errors import OutageError, UserError
from physalia_etl.evidence import Place, PlaceKind, Question
from physalia_etl.pictures import UnreadablePictureError, open_picture
from physalia_etl.pipeline.enrich import current_locator
from physalia_etl.places.distance import Point
from physalia_etl.places.locator import Locator
from physalia_etl.places.names import split_beach_word
from physalia_etl.places.spelling import name_key
from physalia_etl.review import answering, maps
from physalia_etl.review.cards import Card, read_card, read_cards
from physalia_etl.review.maps import Map, View
from physalia_etl.review.said import Latitude, Line, Longitude, PostId, Said
from physalia_etl.review.typed_dates import read_dates
from physalia_etl.review.visitor import Asker
from physalia_etl.review.words import RefusalError, Words
from physalia_etl.store import location_tags, look_alikes, posts
from physalia_etl.store.database import Store
from physalia_etl.store.look_alikes import Likeness
from physalia_etl.tabular.cells import CellError, parse_point

PHOTO_SIDES = {"small": 560, "large": 1440}
# One digit each.
MOST_LOOK_ALIKES = 9
MOST_CONFIRMED = 200
# As many as Instagram allows hashtags.
MOST_NAMES = 30

routes = APIRouter()


class Reply(BaseModel):
    message: str
    post_id: int | None = None
    is_finished: bool = False
    open_question: Question | None = None


class MapQuery(BaseModel):
    lat: float = Field(ge=-45, le=15)
    lon: float = Field(ge=-80, le=-15)
    width_km: float = Field(ge=1, le=10_000)
    width: int = Field(ge=50, le=4_000)
    height: int = Field(ge=50, le=4_000)
    mark_lat: Latitude | None = None
    mark_lon: Longitude | None = None
    radius_m: int = Field(default=0, ge=0, le=2_000_000)


def card_values(store: Store, connection: Connection, post_id: int) -> dict[str, object]:
    """What `card.html` shows. A post that shares a picture or words is shown `beside` it."""
    card = read_card(store, connection, post_id)
    found = look_alikes.of(connection, post_id, MOST_LOOK_ALIKES)
    alike = {other: likeness for other, likeness in found.items() if likeness != Likeness.NEARBY}
    others = read_cards(store, connection, list(alike)[:1])
    return {
        "card": card,
        "position": None,
        "alike": alike,
        "beside": next((other for other in others if other.pictures), None),
        "map": _map_of(card.place, 430, 140) if card.place.state else None,
    }


def named_post(connection: Connection, name: str) -> int:
    try:
        return posts.find(connection, name)[0]
    except OutageError:
        raise
    except UserError:
        raise RefusalError("no_match", 404, name=name) from None


@routes.get("/posts/{post_id}/card")
def card(visitor: Asker, post_id: PostId) -> Response:
    with visitor.store.engine.connect() as connection:
        return visitor.part("card.html", **card_values(visitor.store, connection, post_id))


@routes.get("/photos/{sha256}/{size}")
def photo(
    visitor: Asker,
    sha256: Annotated[str, Path(pattern="^[0-9a-f]{64}$")],
    size: Literal["small", "large"],
) -> Response:
    """Always a fresh JPEG: the stored file may be huge, or in a format that browsers lack."""
    side = PHOTO_SIDES[size]
    try:
        picture = open_picture(visitor.store.photos.path(sha256), min_side=side * 3 // 4)
    except UnreadablePictureError:
        raise RefusalError("no_page", 404) from None
    picture.thumbnail((side, side))
    content = io.BytesIO()
    picture.save(content, "JPEG", quality=88)
    return Response(
        content.getvalue(), 200, {"Cache-Control": "private, max-age=900"}, "image/jpeg"
    )


@routes.post("/posts/{post_id}/answers")
def give(
    visitor: Asker,
    post_id: PostId,
    seen: Annotated[str, Body()],
    answer: Annotated[Said, Body(discriminator="question")],
) -> Reply:
    saved = answering.give(visitor.store, visitor.reviewer, post_id, seen, answer)
    return Reply(
        message=_standing(visitor.words, "done.answer", saved.card),
        post_id=post_id,
        is_finished=saved.is_finished,
        open_question=saved.card.open_question,
    )


@routes.post("/confirmations")
def confirm(
    visitor: Asker, seen: Annotated[dict[PostId, str], Body(embed=True, max_length=MOST_CONFIRMED)]
) -> Reply:
    count = answering.confirm(visitor.store, visitor.reviewer, seen)
    left_out = visitor.words("done.left_out", n=len(seen) - count) if count < len(seen) else ""
    return Reply(message=f"{visitor.words('done.confirmed', n=count)} {left_out}".strip())


@routes.post("/undo")
def undo(visitor: Asker) -> Reply:
    undone = answering.undo(visitor.store, visitor.reviewer)
    return Reply(message=_standing(visitor.words, "done.undone", undone), post_id=undone.id)


@routes.get("/posts/{post_id}/place")
def place_dialog(visitor: Asker, post_id: PostId) -> Response:
    """Before anything is typed, it offers the places that the post's own words could mean."""
    with visitor.store.engine.connect() as connection:
        shown = read_card(visitor.store, connection, post_id)
        fix = answering.tag_fix(shown, Place(PlaceKind.NONE))
        tagged = len(location_tags.posts_under(connection, fix)) if fix else 0
        locator = current_locator(connection)
    names = list(dict.fromkeys(words for words, is_place in shown.caption_parts() if is_place))
    offered = [locator.locate(None, shown.content.geotag), shown.place]
    if shown.place.kind != PlaceKind.HINT or not shown.place.state:
        offered += [place for name in names[:MOST_NAMES] for place in _namesakes(locator, name)]
    places: dict[tuple[int | None, str | None], Place] = {}
    for place in offered:
        if place.kind == PlaceKind.COAST:
            places.setdefault((place.ibge_code, place.locality), place)
    values = {"card": shown, "tagged": tagged, "places": list(places.values()), "lack": None}
    return visitor.part("place_dialog.html", map=_map_of(shown.place, 660, 510), **values)


@routes.get("/places")
def search_places(visitor: Asker, name: Line) -> Response:
    try:
        return place_at(visitor, *parse_point(name))
    except CellError:
        with visitor.store.engine.connect() as connection:
            places = current_locator(connection).search(name)
    lack = "place.nothing_found" if name.strip() else None
    return visitor.part("place_choices.html", places=places, lack=lack)


@routes.get("/places/at")
def place_at(
    visitor: Asker, lat: Latitude, lon: Longitude, locality: Line = "", ibge_code: int = 0
) -> Response:
    """A point in the municipality of the beach that was chosen is offered with that name too."""
    with visitor.store.engine.connect() as connection:
        place = current_locator(connection).at_point(round(lat, 5), round(lon, 5))
    places = [place] if place.kind == PlaceKind.COAST else []
    if places and locality and place.ibge_code == ibge_code:
        places.insert(0, replace(place, locality=locality))
    return visitor.part("place_choices.html", places=places, lack="place.not_coast")


@routes.get("/places/map")
def place_map(visitor: Asker, asked: Annotated[MapQuery, Query()]) -> Response:
    view = View(asked.lat, asked.lon, asked.width_km, asked.width, asked.height)
    mark = _point(asked.mark_lat, asked.mark_lon)
    return visitor.part("map.svg", map=maps.place_map(view, mark, asked.radius_m))


@routes.get("/posts/{post_id}/date")
def date_dialog(visitor: Asker, post_id: PostId) -> Response:
    with visitor.store.engine.connect() as connection:
        return visitor.part("date_dialog.html", card=read_card(visitor.store, connection, post_id))


@routes.get("/posts/{post_id}/date-in-words")
def date_in_words(visitor: Asker, post_id: PostId, typed: Line) -> Response:
    """What has been typed so far, as it would be saved; nothing while it is no date."""
    with visitor.store.engine.connect() as connection:
        last_day = read_card(visitor.store, connection, post_id).last_possible_day
    try:
        return PlainTextResponse(visitor.words.days(read_dates(typed, last_day)))
    except RefusalError:
        return PlainTextResponse("")


@routes.get("/posts/{post_id}/duplicate")
def duplicate_dialog(visitor: Asker, post_id: PostId, name: Line = "") -> Response:
    with visitor.store.engine.connect() as connection:
        shown = read_card(visitor.store, connection, post_id)
        alike = look_alikes.of(connection, post_id, MOST_LOOK_ALIKES)
        other_ids = [named_post(connection, name)] if name else list(alike)
        others = read_cards(visitor.store, connection, other_ids)
    return visitor.part("duplicate_dialog.html", card=shown, others=others, alike=alike)


def _namesakes(locator: Locator, written: str) -> list[Place]:
    """Not the places whose names merely begin so, as Brasília Teimosa does with "#brasil"."""

    def is_written(place: Place) -> bool:
        name = split_beach_word(place.locality or place.municipality or "")[1]
        return name_key(name).replace(" ", "") in name_key(written).replace(" ", "")

    return [locator.locate(written, None), *filter(is_written, locator.search(written))]


def _map_of(place: Place, width: int, height: int) -> Map:
    view = maps.view_of_place(place, width, height)
    return maps.place_map(view, _point(place.lat, place.lon), place.uncertainty_m or 0)


def _point(lat: float | None, lon: float | None) -> Point | None:
    return None if lat is None or lon is None else Point(lat, lon)


def _standing(words: Words, key: str, shown: Card) -> str:
    outcome, reason = shown.notes.outcome, shown.notes.reason
    return words(
        key,
        post=shown.case.source_id,
        outcome=words(f"outcome.{outcome}"),
        reason=words(f"reason.{reason}") if reason else "",
    )
