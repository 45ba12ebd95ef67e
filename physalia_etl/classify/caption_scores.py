"""Scoring captions, by BERT or by TF-IDF."""

from collections.abc import Sequence

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import CaptionEncoder
from physalia_etl.classify.features import FeatureCache, Lot, Vector, caption_key
from physalia_etl.classify.heads import LinearHead, with_odds
from physalia_etl.classify.lots import in_lots
from physalia_etl.classify.manifest import WordCountSpec
from physalia_etl.classify.word_counts import IDF_TENSOR, WordCounter
from physalia_etl.settings import ModelSettings

# A caption, and its picture in words or else nothing.
Segments = tuple[str, str]
TextEncoder = CaptionEncoder | WordCounter


class CaptionScorer:
    def __init__(self, bundle: Bundle, settings: ModelSettings) -> None:
        spec = bundle.manifest.caption.encoder
        self.encoder: TextEncoder
        if isinstance(spec, WordCountSpec):
            self.encoder = WordCounter(spec, bundle.tensor(IDF_TENSOR))
        else:
            self.encoder = CaptionEncoder(spec, settings)
        self.has_second_segment = not isinstance(spec, WordCountSpec) and bool(spec.second_segment)
        self._head = LinearHead.of(bundle, "caption", bundle.manifest.caption.head)
        self._correction = LinearHead.if_any(bundle, "caption_correction")

    def score(self, features: Vector) -> float:
        score = self._head.read(features).score
        if self._correction:
            return self._correction.read(with_odds(features, score)).score
        return score


def encode_text(encoder: TextEncoder, text: Segments, lot: Lot) -> Vector:
    caption, words = text
    if isinstance(encoder, WordCounter):
        return encoder.encode(caption)
    return encoder.encode(caption, words, lot)


def encode_texts(
    encoder: TextEncoder, texts: Sequence[Segments], cache: FeatureCache | None
) -> list[Vector]:
    def work(text: Segments, lot: Lot) -> Vector:
        return encode_text(encoder, text, lot)

    return in_lots(texts, work, lambda text: [caption_key(text[0])], cache)
