"""The caption normalisations of Rocha (2023), for recipes that want other than `prose`."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial

from physalia_etl.classify.captions import clipped, in_plain_letters, prose
from physalia_etl.classify.manifest import Normalisation, NormalisationStep

_WORD = re.compile(r"[^\W\d_]+")


def _name_emojis(text: str) -> str:
    import emoji

    return emoji.demojize(text, delimiters=(" ", " "), language="pt")


@cache
def _stop_words() -> frozenset[str]:
    import stop_words

    return frozenset(stop_words.get_stop_words("portuguese"))


def _drop_stop_words(text: str) -> str:
    return _WORD.sub(lambda word: "" if word[0].lower() in _stop_words() else word[0], text)


def _stem(text: str) -> str:
    import snowballstemmer

    stemmer = snowballstemmer.stemmer("portuguese")
    return _WORD.sub(lambda word: stemmer.stemWord(word[0].lower()), text)


# They apply in this order, so that no step takes apart what a later one looks for.
_STEPS: dict[NormalisationStep, Callable[[str], str]] = {
    "decorative-letters": in_plain_letters,
    "urls": partial(re.compile(r"https?://\S+|www\.\S+").sub, " "),
    "mentions": partial(re.compile(r"@[\w.]+").sub, " "),
    "hashtags": partial(re.compile(r"#\w+").sub, " "),
    "emojis": _name_emojis,
    "numbers": partial(re.compile(r"\d+(?:[.,]\d+)*").sub, " "),
    "stop-words": _drop_stop_words,
    "stemming": _stem,
}


def normalise(caption: str, normalisation: Normalisation) -> str:
    """With no steps, the caption stays as it was written."""
    if normalisation == "prose":
        return prose(caption)
    text = unicodedata.normalize("NFC", clipped(caption))
    for name, step in _STEPS.items():
        if name in normalisation:
            text = step(text)
    return " ".join(text.split())
