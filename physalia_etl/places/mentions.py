"""Find the words of a text that may name a place, and note how each is used."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from physalia_etl.places.gazetteer import Entry, Kind, Need, Rank, states
from physalia_etl.places.hashtags import PLACE_TAG_WORDS, split_hashtag
from physalia_etl.places.names import Names
from physalia_etl.places.roles import Role, is_advert, role_of
from physalia_etl.places.tagger import place_probability
from physalia_etl.places.text import Text

LEAST_PROBABILITY = 0.25
LEAST_PROBABILITY_IF_DOUBTFUL = 0.5
BEACH_WORDS = frozenset({"praia", "praias", "orla", "playa"})
# The plural of the animal, and a town in Bahia.
ANIMAL = "caravelas"

_QUALIFYING_GAP = re.compile(r" *(?:[-,/(|:•·]+ *)?")
_PART_GAP = re.compile(r"[,/(|)\n]|\s-|-\s")
_PIN = re.compile(r"(?:[📍📌🗺]|\b(?:local|localizacao|onde|lugar) ?:)[\W]{0,4}$")
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
_FLAG_TO_LETTER = 0x1F1E6 - ord("A")
_BEFORE_STATE = frozenset({"de", "em", "no", "na", "litoral", "norte", "sul"})
# What follows "Praia do" with a capital and still is no beach's name.
_NOT_NAMES = frozenset({"brasil", "manha", "hoje", "novo", "dia", "verao", "nordeste", "litoral"})


@dataclass(frozen=True, slots=True)
class Mention:
    """A name in a text. It has no `entries` when it is a beach that the gazetteer lacks."""

    key: str
    entries: tuple[Entry, ...]
    span: tuple[int, int]
    is_hashtag: bool = False
    is_capitalised: bool = False
    has_beach_word: bool = False
    is_cued: bool = False
    # It follows the mention before as in an address: "Itamambuca, Ubatuba - SP".
    is_qualifier: bool = False
    is_flag: bool = False
    role: Role = Role.SCENE

    @property
    def stands_out(self) -> bool:
        return self.is_hashtag or self.is_capitalised or self.has_beach_word or self.is_cued


@dataclass(frozen=True, slots=True)
class _Match:
    """The words from `first` up to `last`. The name proper starts at `core`, after "Praia de"."""

    key: str
    entries: tuple[Entry, ...]
    first: int
    core: int
    last: int


class MentionFinder:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._split = lru_cache(maxsize=50_000)(lambda tag: split_hashtag(tag, names))
        self._correct = lru_cache(maxsize=50_000)(names.correct)
        self._initials = {state.lower() for state in states()}
        self._starts = names.starts | BEACH_WORDS | self._initials

    def read(self, text: str) -> Text:
        return Text(text, self._split)

    def in_caption(self, caption: str) -> list[Mention]:
        text = self.read(caption)
        matches = self._matches(text)
        is_in_advert = bool(matches) and is_advert(text)
        mentions: list[Mention] = []
        for at, match in enumerate(matches):
            mention = _describe(text, match, matches[at - 1] if at else None)
            if mention.is_qualifier and mentions[-1].role is not Role.ADDRESS:
                role = mentions[-1].role
            else:
                role = role_of(text, match.first, is_in_advert)
            mentions.append(replace(mention, role=role, is_cued=_is_cued(text, match, mention)))
        return [m for m in mentions if m.role is not Role.ADDRESS] + _flags(caption)

    def in_label(self, text: Text) -> list[Mention]:
        """The mentions in a location's name, where a whole part between commas is a place."""
        matches = self._matches(text)
        mentions = []
        for at, match in enumerate(matches):
            before = matches[at - 1] if at else None
            is_whole = _starts_part(text, match.first) and _starts_part(text, match.last)
            mention = _describe(text, match, before)
            is_cued = is_whole or _is_marked(text, match) or text.word(match.first - 1) == "em"
            is_qualifier = mention.is_qualifier or (is_whole and before is not None)
            if role_of(text, match.first, is_in_advert=False) is not Role.ADDRESS:
                mentions.append(replace(mention, is_cued=is_cued, is_qualifier=is_qualifier))
        return _with_country_code(text, mentions, self._names.country_codes) + _flags(text.plain)

    def _matches(self, text: Text) -> list[_Match]:
        matches: list[_Match] = []
        starts, common, done = self._starts, self._names.words, 0
        for index, word in enumerate(text.words):
            if index < done or (word.text in common and word.text not in starts):
                continue
            if match := self._match_at(text, index, matches[-1] if matches else None):
                done = match.last
                if not match.entries or match.entries[0].kind is not Kind.PHRASE:
                    matches.append(match)
        return matches

    def _match_at(self, text: Text, index: int, before: _Match | None) -> _Match | None:
        word = text.words[index].text
        if word in self._initials:
            return _state_initials(text, index, before)
        whole = self._name_at(text, index)
        if word in BEACH_WORDS and not text.continues(index + 1):
            return None
        if word not in BEACH_WORDS:
            if whole and text.word(whole.last) == "beach" and text.continues(whole.last):
                return replace(whole, last=whole.last + 1)
            return whole
        core = index + 1 + (text.word(index + 1) == "de" and text.continues(index + 2))
        beach = self._name_at(text, core, is_expected=core > index + 1)
        if beach is None and text.word(core) in self._initials:
            return None
        if whole and (beach is None or whole.last > beach.last or not whole.entries[0].code):
            return whole
        if whole and beach and whole.last == beach.last:
            return _Match(whole.key, whole.entries + beach.entries, index, core, beach.last)
        if beach and self._is_beach(text, beach, has_connector=core > index + 1):
            return replace(beach, first=index)
        return self._unknown_beach(text, index, core)

    def _name_at(self, text: Text, index: int, is_expected: bool = False) -> _Match | None:
        """The longest name that starts at a word."""
        names, key, last, found = self._names, text.words[index].text, index + 1, None
        key = key if key in names.starts else names.joined.get(key, key)
        while key in names.starts:
            if key in names.keys:
                found = _Match(key, names.entries(key), index, index, last)
            if not text.continues(last):
                break
            key, last = f"{key} {text.words[last].text}", last + 1
        reached = found.last if found else index
        is_cut_short = last - 1 > reached and last > index + 1
        if is_cut_short or (not found and (is_expected or key not in names.words)):
            return self._misspelt(text, index, reached, is_expected) or found
        return found

    def _misspelt(self, text: Text, index: int, reached: int, is_expected: bool) -> _Match | None:
        word = text.words[index]
        is_expected = is_expected or text.word(index - 1) == "em" or text.is_capitalised(index)
        if not (is_expected or (word.is_hashtag and len(word.text) > 8)):
            return None
        last = index + 1
        while last < index + 4 and text.continues(last):
            last += 1
        for end in range(last, reached, -1):
            words = [text.word(at) for at in range(index, end)]
            joined = "".join(words)
            is_odd = len(joined) > 12 or any(word not in self._names.words for word in words)
            if is_odd and len(words[-1]) > 2 and (key := self._correct(joined)):
                # A guess at a name that is also a word is two guesses.
                entries = tuple(
                    entry._replace(need=max(entry.need, Need.CUE))
                    for entry in self._names.entries(key)
                    if entry.kind not in (Kind.COUNTRY, Kind.PHRASE, Kind.BRAZIL)
                )
                return _Match(key, entries, index, index, end) if entries else None
        return None

    def _is_beach(self, text: Text, name: _Match, has_connector: bool) -> bool:
        """Whether "praia" and a known name are that beach, and not an adjective or a longer name."""
        if text.words[name.core].is_hashtag:
            return True
        if not has_connector and not text.is_capitalised(name.core):
            is_named = any(
                entry.need is Need.NOTHING or entry.name.lower().startswith(f"praia {name.key[:3]}")
                for entry in name.entries
            )
            return is_named or name.key not in self._names.words
        after = name.last + (text.word(name.last) == "de")
        goes_on = all(text.continues(at) for at in range(name.last, after + 1))
        return not (
            goes_on
            and all(entry.need is not Need.NOTHING for entry in name.entries)
            and text.written(after).istitle()
            and text.word(after) not in ("norte", "sul", "centro", "beach", "em", "e", "hoje")
            and self._name_at(text, after) is None
        )

    def _unknown_beach(self, text: Text, index: int, core: int) -> _Match | None:
        name = text.word(core)
        is_rare = name not in self._names.words and name.isalpha() and core > index + 1
        is_title = text.written(core).istitle() and (core > index + 1 or text.is_capitalised(index))
        if name in _NOT_NAMES or len(name) < 3 or not (is_rare or is_title):
            return None
        last = core + 1
        while text.continues(last) and text.written(last).istitle():
            if (name_after := self._name_at(text, last)) and any(
                entry.need <= Need.CUE for entry in name_after.entries
            ):
                break
            last += 1
        return _Match(name, (), index, core, last)


def _state_initials(text: Text, index: int, before: _Match | None) -> _Match | None:
    """Many initials are words too: "se", "pé", "má", and "rs" for a laugh."""
    state = text.word(index).upper()
    follows_its_place = (
        before is not None
        and _qualifies(text, before.last, index)
        and any(entry.area == state and not entry.is_foreign for entry in before.entries)
    )
    gap = text.gap(index).strip(" ")
    is_set_off = gap in ("/", "-", "(", ",") and not text.continues(index + 1)
    is_after_cue = text.word(index - 1) in _BEFORE_STATE and not text.written(index - 1).isupper()
    is_upper = text.written(index).isupper()
    is_written_as_state = (
        (is_upper and (is_set_off or is_after_cue or len(text.words) == 1))
        or (gap == "/" and is_set_off)
        or (text.word(index - 1) in _BEFORE_STATE and state in ("SP", "RJ", "SC", "RN", "PB"))
    )
    if not (follows_its_place or is_written_as_state or text.words[index].is_hashtag):
        return None
    entry = Entry(Kind.STATE, state, Need.NOTHING, Rank.BEST_KNOWN, state)
    return _Match(state, (entry,), index, index, index + 1)


def _qualifies(text: Text, last: int, first: int) -> bool:
    """Whether only what joins an address lies between one name's end and another's start."""
    if text.words[first].is_hashtag:
        return last == first and text.continues(first)
    if last == first - 1 and text.word(last) in ("em", "na", "no", "de"):
        return text.continues(first) and bool(_QUALIFYING_GAP.fullmatch(text.gap(last)))
    return last == first and bool(_QUALIFYING_GAP.fullmatch(text.gap(first)))


def _starts_part(text: Text, index: int) -> bool:
    return index in (0, len(text.words)) or bool(
        _PART_GAP.search(text.gap(index)) or text.word(index - 1).isdigit()
    )


def _describe(text: Text, match: _Match, before: _Match | None) -> Mention:
    first, last = text.words[match.first], text.words[match.last - 1]
    entries = match.entries
    is_state = text.word(match.first - 1) == "de" and text.word(match.first - 2) in (
        "estado",
        "litoral",
        "norte",
        "sul",
    )
    if is_state or text.word(match.last) == "state":
        entries = tuple(entry for entry in entries if entry.kind is Kind.STATE) or entries
    return Mention(
        match.key,
        entries,
        (first.start, last.end),
        is_hashtag=text.words[match.core].is_hashtag,
        is_capitalised=text.is_capitalised(match.core),
        has_beach_word=match.core > match.first or last.text == "beach",
        is_qualifier=before is not None and _qualifies(text, before.last, match.first),
    )


def _is_marked(text: Text, match: _Match) -> bool:
    before = text.word(match.first - 1) == "de" and text.word(match.first - 2)
    return before in ("cidade", "municipio", "litoral", "estado")


def _is_cued(text: Text, match: _Match, mention: Mention) -> bool:
    """Whether the text uses the name as a place, whatever else the name can be."""
    first, last = match.first, match.last
    if mention.is_hashtag:
        inside = [at for at in (first - 1, last) if text.continues(max(at, first))]
        is_in_place_tag = any(text.word(at) in PLACE_TAG_WORDS for at in inside)
        return is_in_place_tag or (text.word(first - 1) == "em" and text.gap(first) == " ")
    start = text.words[first].start
    if _is_marked(text, match):
        return True
    if match.key == ANIMAL:
        return text.word(first - 1) == "em" and text.written(first).istitle()
    if mention.has_beach_word or _PIN.search(text.lower, max(0, start - 18), start):
        return True
    needs = {entry.need for entry in match.entries}
    is_doubtful = min(needs, default=Need.SUPPORT) > Need.CUE
    is_title = mention.is_capitalised and last - first > 1 and text.is_capitalised(last - 1)
    is_alone = all(at in (0, len(text.words)) or text.gap(at) != " " for at in (first, last))
    if needs == {Need.NOTHING} or (not is_doubtful and (is_title or is_alone or last - first > 2)):
        return True
    is_hopeless = needs <= {Need.BEACH_WORD, Need.SUPPORT} and not mention.is_capitalised
    if is_hopeless and text.word(first - 1) != "em":
        return False
    least = LEAST_PROBABILITY_IF_DOUBTFUL if is_doubtful else LEAST_PROBABILITY
    return place_probability(text, first, last) >= least


def _country(code: str) -> Entry:
    if code == "BR":
        return Entry(Kind.BRAZIL, "Brazil", Need.NOTHING, Rank.BEST_KNOWN)
    return Entry(Kind.COUNTRY, code, Need.NOTHING, Rank.LISTED, code)


def _flags(text: str) -> list[Mention]:
    codes = {
        "".join(chr(ord(letter) - _FLAG_TO_LETTER) for letter in flag[0]): flag.span()
        for flag in _FLAG.finditer(text)
    }
    return [Mention(code, (_country(code),), span, is_flag=True) for code, span in codes.items()]


def _with_country_code(text: Text, mentions: list[Mention], codes: frozenset[str]) -> list[Mention]:
    """iNaturalist ends its place names with a country's code, and some of those are states too."""
    index = len(text.words) - 1
    if index < 1 or "," not in text.gap(index) or (code := text.written(index)) not in codes:
        return mentions
    span = (text.words[index].start, text.words[index].end)
    if mentions and mentions[-1].span == span:
        country = _country(code)._replace(need=Need.SUPPORT)
        return [*mentions[:-1], replace(mentions[-1], entries=(*mentions[-1].entries, country))]
    return [*mentions, Mention(code, (_country(code),), span, is_cued=True, is_qualifier=True)]
