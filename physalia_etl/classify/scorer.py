"""Scoring posts with a bundle."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import CaptionEncoder
from physalia_etl.classify.features import FeatureCache
from physalia_etl.classify.fusion import fuse, post_verdict
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.looks import PictureScore, PictureScorer
from physalia_etl.classify.views import Views
from physalia_etl.evidence import Score, Verdict
from physalia_etl.pictures import MAX_PICTURE_BYTES, UnreadablePictureError
from physalia_etl.settings import ModelSettings

PICTURES_IN_MEMORY = 128


@dataclass(frozen=True, slots=True)
class Subject:
    """A post's caption, and the SHA-256 and file of each of its pictures that is not a repost."""

    caption: str | None
    pictures: tuple[tuple[str, Path], ...] = ()


class Scorer:
    """Each network is loaded when it is first needed, and never for features in the cache.

    A picture that cannot be decoded raises `UnreadablePictureError`.
    """

    def __init__(
        self, bundle: Bundle, model_settings: ModelSettings, cache: FeatureCache | None = None
    ) -> None:
        self.bundle = bundle
        caption = bundle.manifest.caption
        self._caption_encoder = CaptionEncoder(caption.encoder, model_settings, cache)
        self._caption_head = LinearHead.of(bundle, "caption", caption.head)
        self._pictures = PictureScorer(bundle, model_settings, cache)

    def score_posts(self, subjects: Sequence[Subject]) -> list[Score]:
        pictures = self.score_pictures(pair for subject in subjects for pair in subject.pictures)
        albums = [{key: pictures[key] for key, _ in subject.pictures} for subject in subjects]
        wanted = {
            index: subjects[index].caption or ""
            for index, album in enumerate(albums)
            if not album or any(score.verdict is not Verdict.NO for score in album.values())
        }
        captions = dict(zip(wanted, self.score_captions(list(wanted.values())), strict=True))
        return [self._conclude(captions.get(index), album) for index, album in enumerate(albums)]

    def score_pictures(self, pictures: Iterable[tuple[str, Path]]) -> dict[str, PictureScore]:
        """Each picture's own score, by SHA-256."""
        files = list(dict(pictures).items())
        scores: dict[str, PictureScore] = {}
        for start in range(0, len(files), PICTURES_IN_MEMORY):
            part = files[start : start + PICTURES_IN_MEMORY]
            scores |= self._pictures.score({key: Views(file) for key, file in part})
        return scores

    def score_file(self, file: Path) -> PictureScore:
        """The score of a picture that a user names."""
        return self.score_pictures([(_picture_key(file), file)]).popitem()[1]

    def score_captions(self, captions: Sequence[str]) -> list[float]:
        return [self._caption_head.read(f).score for f in self._caption_encoder.encode(captions)]

    def _conclude(self, caption: float | None, album: dict[str, PictureScore]) -> Score:
        manifest = self.bundle.manifest
        suggests = caption is not None and caption >= manifest.thresholds.caption_sighting
        if not album:
            verdict = Verdict.UNSURE if suggests else Verdict.NO
            return Score(verdict, caption_score=caption, caption_suggests_sighting=suggests)
        best = max(album, key=lambda k: (album[k].lacks_second_look, album[k].probability, k))
        picture = album[best]
        verdict, fused = picture.verdict, None
        if caption is not None:
            fused = fuse(caption, picture.probability, manifest.fusion)
            if not picture.lacks_second_look:
                verdict = post_verdict(fused, caption, picture.probability, manifest.thresholds)
        return Score(
            verdict,
            score=fused,
            caption_score=caption,
            picture_score=picture.probability,
            best_picture=best,
            media_class=picture.media_class,
            caption_suggests_sighting=suggests,
            lacks_second_look=picture.lacks_second_look,
        )


def _picture_key(file: Path) -> str:
    try:
        if not file.is_file():
            cause = "a folder, not a file" if file.is_dir() else "no such file"
            raise UnreadablePictureError(f"{cause}; give the path of each picture")
        if file.stat().st_size > MAX_PICTURE_BYTES:
            raise UnreadablePictureError(
                f"the file has over {MAX_PICTURE_BYTES:,} bytes; save a smaller copy"
            )
        return hashlib.sha256(file.read_bytes()).hexdigest()
    except OSError as error:
        raise UnreadablePictureError(f"{error.strerror}; check the path and its rights") from None
