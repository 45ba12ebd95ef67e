"""Preparing a caption for BERT."""

import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Tokenizer
# Instagram allows 2,200. Only a caption's two ends reach the network anyway.
MAX_CHARACTERS = 10_000

_SMALL_CAPITALS = str.maketrans("ᴀʙᴄᴅᴇꜰғɢʜɪᴊᴋʟᴍɴᴏᴘǫʀꜱᴛᴜᴠᴡʏᴢ", "abcdeffghijklmnopqrstuvwyz")
_LINK_OR_MENTION = re.compile(r"https?://\S+|www\.\S+|@[\w.]+")
_NOT_TEXT = re.compile(r"[^\w\s#.,;:!?()'’\"%$/-]|_")
_HASHTAG_RUN = re.compile(r"(?:#[\w-]*[\s.,;]*){3,}|(?:#[\w-]*[\s.,;]*){1,2}$")
_REPEATED_MARKS = re.compile(r"([.,;:!?-])[\s.,;:!?-]*[.,;:!?-]")


def clipped(caption: str) -> str:
    if len(caption) <= MAX_CHARACTERS:
        return caption
    return f"{caption[: MAX_CHARACTERS // 2]} {caption[-MAX_CHARACTERS // 2 :]}"


def in_plain_letters(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_SMALL_CAPITALS)


def prose(caption: str) -> str:
    """What the author wrote in sentences, in plain letters.

    Emojis, links, mentions and lists of hashtags go: sightings and lessons carry the same ones.
    """
    text = in_plain_letters(clipped(caption))
    text = " ".join(_NOT_TEXT.sub(" ", _LINK_OR_MENTION.sub(" ", text)).split())
    text = _REPEATED_MARKS.sub(r"\1", _HASHTAG_RUN.sub(" ", text).replace("#", ""))
    if not any(character.isalpha() for character in text):
        return ""
    # A cased vocabulary breaks words in capitals into meaningless pieces.
    return " ".join(w.capitalize() if w.isupper() else w for w in text.lstrip(" .,;:-").split())


def token_ids(
    text: str, tokenizer: "Tokenizer", max_tokens: int, second_segment: str = ""
) -> NDArray[np.int64]:
    """A long text keeps both ends, since what was seen is often told after a lesson."""
    ids = tokenizer.encode(text).ids
    second = (
        tokenizer.encode(second_segment).ids[1:][-(max_tokens // 2) :] if second_segment else []
    )
    max_tokens -= len(second)
    if len(ids) > max_tokens:
        tail = max_tokens // 2
        ids = ids[: max_tokens - tail] + ids[-tail:]
    return np.array(ids + second, np.int64)
