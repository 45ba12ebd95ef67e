"""The language of a caption. It is recorded, and never rejects a post."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory
from langdetect.lang_detect_exception import LangDetectException

UNDETERMINED = "und"

# langdetect's cost grows with the profiles, the text and the trials. All three are cut to what
# captions need: see docs/dates.md.
_USUAL_PRIORS = {"pt": 300, "en": 100, "es": 30, "fr": 5, "it": 3, "de": 3}
_RARE = "ar ca cs da el fi he hi hu id ja ko nl no pl ro ru sv th tr uk vi zh-cn"
_PRIORS = dict.fromkeys(_RARE.split(), 1) | _USUAL_PRIORS
_SAMPLE_CHARS = 160
_TRIALS = 3

_CAPTION_CHARS = 5000
_FEWEST_BYTES = 10  # In UTF-8, so that a Chinese character weighs as much as three letters.
_NOT_PROSE = re.compile(
    r"(?:https?://|www\.)\S+|[#@][\w.-]+|\b(?:physali\w+|utriculus|linnaeus|k{3,}|(?:rs|ha|ja){2,})\b"
)
_WORD = re.compile(r"[^\W\d_]+")


def detect_language(caption: str | None) -> str:
    """Return the ISO 639-1 code of the caption's prose, or "und" when it has too little.

    Hashtags, mentions, links and the Latin name are the same in every language, so they are left
    out. Each call seeds its own generator: the answer does not depend on earlier calls.
    """
    text = unicodedata.normalize("NFKC", (caption or "")[:_CAPTION_CHARS]).lower()
    prose = " ".join(_WORD.findall(_NOT_PROSE.sub(" ", text)))[:_SAMPLE_CHARS]
    if len(prose.encode()) < _FEWEST_BYTES:
        return UNDETERMINED
    detector = _load_profiles().create()
    detector.n_trial = _TRIALS
    detector.set_prior_map(_PRIORS)
    detector.append(prose)
    try:
        language: str = detector.detect()
    except LangDetectException:
        return UNDETERMINED
    return UNDETERMINED if language == detector.UNKNOWN_LANG else language.partition("-")[0]


@cache
def _load_profiles() -> DetectorFactory:
    factory = DetectorFactory()
    factory.load_json_profile(
        [Path(PROFILES_DIRECTORY, language).read_text("utf-8") for language in _PRIORS]
    )
    factory.set_seed(0)
    return factory
