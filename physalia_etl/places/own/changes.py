"""Which posts a change of the user's places can move, told without placing them all again."""

from functools import lru_cache

from rapidfuzz import fuzz, process

from physalia_etl.evidence import Geotag
from physalia_etl.places.captions.matching import RIO
from physalia_etl.places.captions.text import Text
from physalia_etl.places.gazetteer.names import sound_of
from physalia_etl.places.locator import Locator

# To search a text for more names than this takes longer than to place it.
MOST_NAMES = 50
# One letter in five, which is as much as a misspelling may change.
LEAST_SIMILARITY = 80


class Changes:
    """It may say yes of a post that stays where it is, but never no of one that moves."""

    def __init__(self, before: Locator, after: Locator) -> None:
        self._before, self._after = before, after
        names = before.names.differences(after.names)
        if RIO.replace(" ", "") in names:
            names.add("rio")  # The one name that the matcher also knows by its first word.
        # How a name's end sounds in a text depends on the word that follows.
        self._sounds = list({sound_of(name)[:-1] for name in names})
        self._may_move_geotag = lru_cache(maxsize=10_000)(self._reads_geotag_anew)

    def may_move(self, text: str, geotag: Geotag | None) -> bool:
        if len(self._sounds) > MOST_NAMES or "" in self._sounds:
            return True
        return self._may_name(text) or (geotag is not None and self._may_move_geotag(geotag))

    def _reads_geotag_anew(self, geotag: Geotag) -> bool:
        is_named = self._may_name(f"{geotag.name or ''} {geotag.address or ''}")
        return is_named or self._before.locate(None, geotag) != self._after.locate(None, geotag)

    def _may_name(self, text: str) -> bool:
        words = [word.text for word in Text(text, lambda hashtag: (hashtag,)).words]
        # Letters may sound together across a space within a name, but not across its start.
        sound = sound_of("".join(words)) + sound_of(" ".join(words)).replace(" ", "")
        found = process.extractOne(
            sound, self._sounds, scorer=fuzz.partial_ratio, score_cutoff=LEAST_SIMILARITY
        )
        return found is not None
