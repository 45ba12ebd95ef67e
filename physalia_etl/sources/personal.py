"""Masking the people in a raw record before it is stored."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from physalia_etl.sources.contacts import find_contacts, replace_contacts
from physalia_etl.sources.fields import clean_text

MAX_DEPTH = 40
MAX_NAMES_SOUGHT = 500
MAX_PERSON_CELL_CHARS = 2_000


class _Kind(Enum):
    PLAIN = auto()
    PERSON = auto()
    ID = auto()
    OMITTED = auto()


_PERSON_WORDS = frozenset(
    """user users username usernames userid usertags owner owners author authors coauthor coauthors
    handle login liker likers artist mentions submitter submitters sponsor sponsors commenter
    commenters observer creator curator reviewed viewer voter attribution fullname email phone
    autor autora autores usuario usuaria usuarios perfil arroba conta telefone fotografo fotografa
    observador observadora account profile poster contributor contributors person""".split()  # noqa: SIM905
)
_PERSON_KEYS = frozenset({"full_name", "nome", "nome_completo", "edge_media_preview_like"})
# Profile pictures, texts that Instagram composes around a name, tokens that encode a user's id,
# the true point of an iNaturalist record that its observer has hidden, and people's comments.
_OMITTED_KEY = re.compile(
    r"profile_pic|avatar|icon_url|accessibility_caption|^alt$|demotion_control|social_context"
    r"|context_items|tracking_token|logging_info|dash_manifest|^private_(?:l|geo|pl|pos)|user_agent"
    r"|^(?:edge_\w*|preview_|latest_|first_)comment"
)
_PAIRED_ID = re.compile(r"((?:POLARIS_)?\d{6,})_(\d+)")
_HANDLE_IN_TEXT = re.compile(
    r"(?<=@)[\w.]*\w"
    r"|(?<=instagram\.com/)(?!(?:p|reels?|tv|explore|graphql|api|ajax|stories)\b(?![.]))[\w.]+"
    r"|(?:(?<=/stories/)|(?<=/people/)|(?<=/users/)|(?<=/feed/user/)|(?<=username=))[\w.-]+"
)
# The last part is the ".0" of a telephone number that a program saved as a decimal number.
_BETWEEN_PEOPLE = re.compile(r"[,;/|&()<>\n]|\s(?:e|and|-|–)\s|\s(?=@)|(?<=\d{10})\.0+$")
# A count, a yes or a no under a person's heading.
_NOBODY = re.compile(r"[\W\d]{0,5}|sim|nao|yes|no|true|false|redacted")
_WORD = re.compile(r"[^\W_]+")
# Before a surname such as Santos, these show that the town is meant.
_BEFORE_A_PLACE = re.compile(r"(?:[@#]|\b(?:em|n[oa]|in|at|praia d[eoa]s?) )$", re.IGNORECASE)
_PERSON_FIELDS = frozenset({"id", "pk", "username", "login"})
_NAME_FIELDS = frozenset({"full_name", "name"})


def mask_people(raw: Mapping[str, object], hash_name: Callable[[str], str]) -> dict[str, object]:
    """Copy a record with its people's ids, handles and names hashed, fit to be stored as jsonb.

    Tagged users and likers count as people too. Comments and profile pictures are left out.
    """
    masker = _Masker(hash_name)
    masked = masker.copy_object(raw, MAX_DEPTH)
    masker.mask_texts()
    return masked


def without_handles(text: str) -> str:
    """A message that quotes a record, without its mentions and the names in its profile links."""
    return _HANDLE_IN_TEXT.sub("…", text)


def without_people(text: str, names: Iterable[str] = ()) -> str:
    """A text without e-mail addresses, telephone numbers and those names, however spelt."""
    return _replace_names(replace_contacts(text), dict.fromkeys(names, "…"))


def person_key(name: str) -> str:
    """One spelling of a name, a handle, an e-mail address or a telephone number."""
    if re.fullmatch(r"[\d\s().+-]{10,}", name):
        return re.sub(r"^(?:55(?=\d{10})|0)", "", re.sub(r"\D", "", name))
    return re.sub(r"[\s\u0300-\u036f]|^\s*@", "", unicodedata.normalize("NFKD", name).casefold())


def people_in(text: str) -> list[str]:
    """A person column's cell as a whole, and each name and contact that it lists."""
    text = text[:MAX_PERSON_CELL_CHARS]
    pieces = (text, *_BETWEEN_PEOPLE.split(replace_contacts(text, lambda _: ";")))
    names = (" ".join(piece.split()).lstrip("@") for piece in pieces)
    found = [name for name in names if not _NOBODY.fullmatch(_word_key(name))]
    return found + find_contacts(text)


def names_people(key: str) -> bool:
    return _classify(key)[1] is _Kind.PERSON


def _replace_names(text: str, replacements: Mapping[str, str]) -> str:
    """Replace whole names in any letter case, with or without their accents."""
    if not replacements:
        return text
    words = list(_WORD.finditer(text))
    keys = [_word_key(word[0]) for word in words]
    names = {tuple(map(_word_key, _WORD.findall(name))): new for name, new in replacements.items()}
    lengths = sorted({len(name) for name in names if len("".join(name)) > 2}, reverse=True)
    first_words = {name[0] for name in names if name}
    pieces, done = [], 0
    for at, word in enumerate(words):
        if keys[at] not in first_words or word.start() < done:
            continue
        name = next((run for n in lengths if (run := tuple(keys[at : at + n])) in names), None)
        before = text[max(0, word.start() - 12) : word.start()]
        # A single word in lower case, such as "rosa" or "mar", is seldom the person.
        if name and not (_BEFORE_A_PLACE.search(before) or (len(name) == 1 and word[0].islower())):
            pieces += [text[done : word.start()], names[name]]
            done = words[at + len(name) - 1].end()
    return "".join((*pieces, text[done:]))


_word_key = lru_cache(maxsize=65_536)(person_key)


@lru_cache(maxsize=4096)
def _classify(key: str) -> tuple[str, _Kind]:
    plain = unicodedata.normalize("NFKD", key).encode("ascii", "ignore").decode()
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())
    name = "_".join(words)
    if _OMITTED_KEY.search(name):
        kind = _Kind.OMITTED
    elif name in _PERSON_KEYS or _PERSON_WORDS.intersection(words) or key.strip() == "@":
        kind = _Kind.PERSON
    else:
        kind = _Kind.ID if words[-1:] in (["id"], ["ids"]) else _Kind.PLAIN
    return clean_text(key), kind


class _Masker:
    """Copies a record once, noting its people and the texts that might name them."""

    def __init__(self, hash_name: Callable[[str], str]) -> None:
        self._hash_name = hash_name
        self._hashes: dict[str, str] = {}
        # The people in a table's person columns, whom its other cells may spell in any way.
        self._typed_names: dict[str, str] = {}
        self._texts: list[tuple[Any, str | int, str]] = []

    def copy_object(self, record: Mapping[str, object], depth: int) -> dict[str, object]:
        copy: dict[str, object] = {}
        for raw_key, value in record.items():
            key, kind = _classify(raw_key)
            if key == "comments" and isinstance(value, list):
                continue  # A table's column of this name is its caption.
            if value is None or value is True or value is False:
                copy[key] = value
            elif kind is _Kind.PLAIN:
                copy[key] = self._copy(value, copy, key, depth)
            elif kind is _Kind.PERSON:
                copy[key] = self._person(value, depth)
                if key.startswith(("person: ", "author_")) and isinstance(value, str):
                    self._typed_names |= {name: self._hash(name) for name in people_in(value)}
            elif kind is _Kind.ID:
                pair = _PAIRED_ID.fullmatch(value) if isinstance(value, str) else None
                copy[key] = (
                    f"{pair[1]}_{self._hash(pair[2])}"
                    if pair
                    else self._copy(value, copy, key, depth)
                )
        return copy

    def _copy(self, value: object, parent: object, key: str | int, depth: int) -> object:
        if isinstance(value, str):
            text = clean_text(value)
            self._texts.append((parent, key, text))
            return text
        if value is None or isinstance(value, int):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if depth == 0:
            return None
        if isinstance(value, list | tuple):
            items: list[object] = []
            items += [self._copy(item, items, at, depth - 1) for at, item in enumerate(value)]
            return items
        if isinstance(value, dict | Mapping):
            if "username" in value and not value.keys() & {"shortcode", "shortCode", "code", "url"}:
                return self._person(value, depth)
            return self.copy_object(value, depth - 1)
        return self._copy(str(value), parent, key, depth)

    def _person(self, value: object, depth: int) -> object:
        """Of whatever describes people, keep only the shape and the hashes that identify them."""
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            return self._hash(str(value)) if value else None
        if depth > 0 and isinstance(value, list | tuple):
            return [self._person(item, depth - 1) for item in value]
        if depth > 0 and isinstance(value, dict | Mapping):
            return {
                clean_text(key): self._person(field, depth - 1)
                for key, field in value.items()
                if key in _PERSON_FIELDS
                or key in _NAME_FIELDS
                or (isinstance(field, dict | list) and _classify(key)[1] is not _Kind.OMITTED)
            }
        return None

    def _hash(self, name: str) -> str:
        if name not in self._hashes:
            self._hashes[name] = self._hash_name(clean_text(name))
        return self._hashes[name]

    def mask_texts(self) -> None:
        """Hash the mentions, the profile links and the known people in every other text."""
        joined = "\n".join([text for _, _, text in self._texts])
        # A short number is more likely a year or a size than the id of a person.
        names = [name for name in self._hashes if len(name) > (5 if name.isdigit() else 2)]
        names = [name for name in names[:MAX_NAMES_SOUGHT] if name in joined]
        for parent, key, text in self._texts:
            masked = replace_contacts(text, self._hash) if "://" not in text[:8] else text
            masked = _replace_names(masked, self._typed_names)
            if "@" in text or "instagram.com/" in text or "inaturalist." in text:
                masked = _HANDLE_IN_TEXT.sub(lambda found: self._hash(found[0]), masked)
            for name in names:
                if name in masked:
                    masked = _replace_word(masked, name, self._hashes[name])
            parent[key] = masked


def _replace_word(text: str, word: str, replacement: str) -> str:
    first, *pieces = text.split(word)
    parts = [first]
    for piece in pieces:
        is_inside = parts[-1][-1:].isalnum() or piece[:1].isalnum()
        parts += [word if is_inside else replacement, piece]
    return "".join(parts)
