"""One place for each post, from its caption and its location tag."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from physalia_etl.evidence import Geotag, Place, PlaceKind, because
from physalia_etl.places import geotags, own_points, points
from physalia_etl.places.captions.conclusion import Conclusion, are_near, conclude, is_capital_of
from physalia_etl.places.captions.mentions import Mention, MentionFinder
from physalia_etl.places.captions.namesakes import Surroundings, resolve_namesakes
from physalia_etl.places.captions.roles import is_in_exhibit
from physalia_etl.places.distance import Point
from physalia_etl.places.gazetteer.beaches import NEAR_M, Beaches
from physalia_etl.places.gazetteer.names import Names
from physalia_etl.places.gazetteer.search import PlaceSearch
from physalia_etl.places.gazetteer.tables import Kind, municipalities
from physalia_etl.places.geotags import TagName
from physalia_etl.places.own.corrections import mapped_entries, own_entries, own_tag_place
from physalia_etl.places.own.entries import OwnPlace, tag_keys
from physalia_etl.places.radius import NOWHERE, concluded_place, describe, named_spots, widened
from physalia_etl.places.states import STATES

# Instagram allows 2,200 characters. Only this much of a longer text is read.
LONGEST_CAPTION = 20_000
LONGEST_NAME = 500

# São Paulo's tag is mostly put on posts made at home in the city.
_STATES_OF_A_TRIP = STATES.keys() - {"SP"}


class Locator:
    """Build one and keep it. It may be shared by threads."""

    def __init__(self, own_places: Sequence[OwnPlace] = ()) -> None:
        self.names = Names(own_entries(own_places), mapped_entries(own_places))
        self._finder = MentionFinder(self.names)
        self._own_tags = {own.key: own for own in own_places if own.kind == "tag"}
        self._outlines = {(own.lat, own.lon): own.outline for own in own_places if own.outline}
        self._tag_name = lru_cache(maxsize=10_000)(self._read_tag_name)
        self._pin = lru_cache(maxsize=10_000)(geotags.place_of_pin)

    def locate(
        self, caption: str | None, geotag: Geotag | None, comments: Sequence[str] = ()
    ) -> Place:
        """The author's own `comments` are read only if caption and tag give at most a hint."""
        place = self._locate(caption, geotag or Geotag())
        if not comments or place.kind not in (PlaceKind.NONE, PlaceKind.HINT):
            return place
        caption = (caption or "")[:LONGEST_CAPTION]
        fuller = self._locate("\n".join((caption, *comments)), geotag or Geotag())
        if fuller.kind in (place.kind, PlaceKind.NONE):
            return place
        spans = tuple(span for span in fuller.spans if span[1] <= len(caption))
        return replace(fuller, evidence=because("with_comments") + fuller.evidence, spans=spans)

    def _locate(self, caption: str | None, geotag: Geotag) -> Place:
        if caption and len(caption) > LONGEST_CAPTION:
            place = self._locate(caption[:LONGEST_CAPTION], geotag)
            note = because("caption_cut", n=LONGEST_CAPTION)
            return replace(place, evidence=place.evidence + note)
        mentions = self._finder.in_caption(caption) if caption else []
        tag_name = self._addressed_name(geotag)
        place = self._tag_place(geotag, tag_name, mentions)
        if mentions:
            place = _beside_caption(place, geotag, tag_name, mentions)
        is_pin = place.kind is PlaceKind.COAST and place.basis == "geo" and not geotag.is_own_point
        if is_pin and caption and not tag_name.has_beach_word and is_in_exhibit(caption):
            return Place(PlaceKind.CONFLICT, because("tag_against_exhibit"), spans=place.spans)
        return self._on_nearest_beach(place, geotag, tag_name)

    def search(self, text: str, limit: int = 10) -> list[Place]:
        """Coastal beaches and municipalities for what has been typed so far, best first."""
        return self._search.find(text[:LONGEST_NAME], limit)

    def at_point(self, lat: float, lon: float) -> Place:
        """The place at a point that someone chose on a map."""
        point = points.point_of(Geotag(lat=lat, lon=lon))
        return points.place_of_point(point, points.CLICK_RADIUS_M) if point else NOWHERE

    @cached_property
    def _search(self) -> PlaceSearch:
        return PlaceSearch(self.names)

    @cached_property
    def _beaches(self) -> Beaches:
        return Beaches(
            (spot, [Point(*at) for at in self._outlines.get(spot.point, [spot.point])])
            for spot in dict.fromkeys(self.names.located_spots())
            if spot.point
        )

    def _read_tag_name(self, name: str) -> TagName:
        text = self._finder.read(name[:LONGEST_NAME])
        return TagName(text, self._finder.in_tag_name(text))

    def _addressed_name(self, geotag: Geotag) -> TagName:
        """A tag's address stands in for its pin, so like a pin it adds nothing to "Bahia"."""
        name = self._tag_name((geotag.name or "")[:LONGEST_NAME])
        if not geotag.address or points.point_of(geotag) or name.is_wide_area:
            return name
        return self._tag_name(", ".join(filter(None, (geotag.name, geotag.address))))

    def _tag_place(self, geotag: Geotag, tag_name: TagName, caption: list[Mention]) -> Place:
        point = points.point_of(geotag)
        for key in tag_keys(geotag) if self._own_tags and not geotag.is_own_point else ():
            if key in self._own_tags:
                return own_tag_place(self._own_tags[key])
        if point is None:
            is_named = geotag.name or geotag.address
            return geotags.place_of_name(tag_name, caption) if is_named else NOWHERE
        conflict = points.mistyped(point)
        if conflict and not _names_abroad(tag_name, caption):
            return conflict
        if geotag.is_own_point and (conflict := own_points.contradiction(point, geotag, tag_name)):
            return conflict
        if geotag.accuracy_m is None:
            return self._pin(point, tag_name, geotag.is_typed)
        place = points.place_of_observation(point, geotag.accuracy_m, geotag.is_obscured)
        if place.kind is PlaceKind.COAST and own_points.may_have_beach(geotag):
            return own_points.with_named_beach(place, point, tag_name)
        return place

    def _on_nearest_beach(self, place: Place, geotag: Geotag, tag_name: TagName) -> Place:
        point = points.point_of(geotag)
        is_at_point = place.kind is PlaceKind.COAST and (place.lat, place.lon) == point
        if not (point and is_at_point and own_points.may_have_beach(geotag)) or place.locality:
            return place
        # A pin's radius is 3 km and its distance from the shore, until a caption widens it.
        widest_m = geotags.PIN_RADIUS_M + NEAR_M
        is_towns_pin = not geotag.is_own_point and geotag.name and tag_name.may_be_whole_town
        if is_towns_pin or (place.uncertainty_m or 0) > widest_m:
            return place
        return replace(place, locality=self._beaches.near(point, place.ibge_code))


def _beside_caption(
    tag: Place, geotag: Geotag, tag_name: TagName, mentions: list[Mention]
) -> Place:
    is_name_of_use = tag.kind in (PlaceKind.HINT, PlaceKind.FOREIGN)
    around = Surroundings(
        [*mentions, *(tag_name.mentions if is_name_of_use else ())],
        tag.ibge_code if tag.kind is PlaceKind.COAST else None,
    )
    findings = resolve_namesakes(mentions, around, is_tag=False)
    conclusion = conclude(findings)
    if tag.kind is PlaceKind.COAST:
        place = _beside_coastal_tag(tag, conclusion, geotag)
    else:
        place = _beside_other_tag(tag, conclusion, tag_name)
    return replace(place, spans=tuple(sorted({finding.mention.span for finding in findings})))


def _names_abroad(tag_name: TagName, caption: list[Mention]) -> bool:
    in_words = [mention for mention in caption if not mention.is_flag]
    in_caption = conclude(resolve_namesakes(in_words, Surroundings(in_words), is_tag=False))
    return PlaceKind.FOREIGN in (tag_name.read().kind, in_caption.kind)


def _conflict(tag: Place, conclusion: Conclusion) -> Place:
    area = municipalities()[tag.ibge_code].label if tag.ibge_code else tag.state
    where = because("in_area", name=area) if area else because("abroad")
    names = describe(conclusion.findings)
    return Place(PlaceKind.CONFLICT, because("tag_against_caption", where=where, names=names))


def _beside_coastal_tag(tag: Place, conclusion: Conclusion, geotag: Geotag) -> Place:
    assert tag.ibge_code is not None
    if conclusion.kind is PlaceKind.FOREIGN:
        # 🇵🇹 is a common pun on the animal's name.
        is_pun = all(finding.mention.is_flag for finding in conclusion.findings)
        return tag if is_pun else _conflict(tag, conclusion)
    if conclusion.kind not in (PlaceKind.COAST, PlaceKind.CONFLICT):
        return tag
    near = [f for f in conclusion.findings if are_near(f.codes, [tag.ibge_code])]
    if not near:
        is_own_state = all(
            any(entry.kind is Kind.STATE and entry.area == tag.state for entry in finding.entries)
            or (finding.mention.is_hashtag and is_capital_of(tag.state, finding))
            for finding in conclusion.findings
        )
        return tag if is_own_state else _conflict(tag, conclusion)
    is_told_elsewhere = conclusion.kind is PlaceKind.CONFLICT and any(
        not finding.mention.is_hashtag and finding not in near for finding in conclusion.findings
    )
    if is_told_elsewhere:
        return _conflict(tag, conclusion)
    spots = named_spots(conclusion, tag.ibge_code)
    if not geotag.is_own_point:
        # The pin may be the hotel's, and the beach that the caption tells of across the town.
        told = [entry for f in near if not f.mention.is_hashtag for entry in f.entries]
        others = [spot for spot in spots if spot.name != tag.locality and spot in told]
        tag = widened(tag, (entry for f in near for entry in f.entries), others)
    is_named_here = spots and tag.locality is None and own_points.may_have_beach(geotag)
    return replace(tag, locality=spots[0].name) if is_named_here else tag


def _beside_other_tag(tag: Place, conclusion: Conclusion, tag_name: TagName) -> Place:
    text = concluded_place(conclusion, "text")
    if conclusion.kind is PlaceKind.NONE or tag.kind is PlaceKind.CONFLICT:
        return tag
    is_coastal = conclusion.kind is PlaceKind.COAST
    match tag.kind:
        case PlaceKind.FOREIGN:
            names_brazil = is_coastal or (
                any(entry.has_shore for entry in conclusion.entries)
                and (conclusion.kind is PlaceKind.CONFLICT)
            )
            return _conflict(tag, conclusion) if names_brazil else tag
        case PlaceKind.INLAND:
            # "#ubatuba" under a picture from its aquarium is still the aquarium.
            is_same_town = text.ibge_code == tag.ibge_code and not any(
                finding.mention.has_beach_word or finding.entries[0].is_spot
                for finding in conclusion.findings
                if finding.entries
            )
            if is_coastal and tag_name.is_indoors and is_same_town:
                return tag
            is_clear = conclusion.kind in (PlaceKind.COAST, PlaceKind.CONFLICT, PlaceKind.FOREIGN)
            return text if is_clear else tag
        case PlaceKind.HINT:
            if is_coastal and tag.state != text.state and tag.state in _STATES_OF_A_TRIP:
                return _conflict(tag, conclusion)
            is_weaker = conclusion.kind is PlaceKind.HINT and (tag.state or not text.state)
            return tag if is_weaker or conclusion.kind is PlaceKind.INLAND else text
    return text
