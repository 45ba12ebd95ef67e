"""Scoring captions, by BERT or by TF-IDF."""

from collections import defaultdict
from collections.abc import Sequence

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import CaptionEncoder
from physalia_etl.classify.features import FeatureCache, Vector
from physalia_etl.classify.heads import LinearHead, with_odds
from physalia_etl.classify.manifest import WordCountSpec
from physalia_etl.classify.word_counts import IDF_TENSOR, WordCounter
from physalia_etl.settings import ModelSettings

# A caption, and its picture in words or else nothing.
Segments = tuple[str, str]


class CaptionScorer:
    def __init__(self, bundle: Bundle, settings: ModelSettings, cache: FeatureCache | None) -> None:
        spec = bundle.manifest.caption.encoder
        self._encoder: CaptionEncoder | WordCounter
        if isinstance(spec, WordCountSpec):
            self._encoder = WordCounter(spec, bundle.tensor(IDF_TENSOR))
        else:
            self._encoder = CaptionEncoder(spec, settings, cache)
        self.has_second_segment = not isinstance(spec, WordCountSpec) and bool(spec.second_segment)
        self._head = LinearHead.of(bundle, "caption", bundle.manifest.caption.head)
        self._correction = LinearHead.if_any(bundle, "caption_correction")

    def encode(self, texts: Sequence[Segments]) -> list[Vector]:
        return encode_segments(self._encoder, texts)

    def score(self, features: Vector) -> float:
        score = self._head.read(features).score
        if self._correction:
            return self._correction.read(with_odds(features, score)).score
        return score


def encode_segments(
    encoder: CaptionEncoder | WordCounter, texts: Sequence[Segments]
) -> list[Vector]:
    if isinstance(encoder, WordCounter):
        return encoder.encode([caption for caption, _ in texts])
    by_words = defaultdict(list)
    for caption, words in texts:
        by_words[words].append(caption)
    features = {words: iter(encoder.encode(by_words[words], words)) for words in by_words}
    return [next(features[words]) for _, words in texts]
