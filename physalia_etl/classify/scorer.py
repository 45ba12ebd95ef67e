"""Scoring posts with a bundle."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from physalia_etl.classify.adapted_looks import AdaptedLooks
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.caption_scores import CaptionScorer
from physalia_etl.classify.features import FeatureCache, Vector
from physalia_etl.classify.fusion import fuse, post_verdict
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.looks import PictureScore
from physalia_etl.classify.views import Views
from physalia_etl.evidence import Score, Verdict
from physalia_etl.pictures import MAX_PICTURE_BYTES, UnreadablePictureError
from physalia_etl.settings import ModelSettings

PICTURES_IN_MEMORY = 128
# From here on, another picture of the album could raise the stored scores only a little.
SURE_PICTURE = 0.99

T = TypeVar("T")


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
        self.bundle, self._has_cascade = bundle, model_settings.cascade
        self.captions = CaptionScorer(bundle, model_settings, cache)
        self.looks = AdaptedLooks(bundle, model_settings, cache)
        self._early_fusion = LinearHead.if_any(bundle, "early_fusion")

    def score_posts(self, subjects: Sequence[Subject], every_caption: bool = False) -> list[Score]:
        """A caption that cannot change the verdict is read only with `every_caption`."""
        files = dict(pair for subject in subjects for pair in subject.pictures)
        albums = self._albums(subjects, files)
        pictures = {key: score for album in albums for key, score in album.items()}
        wanted = {
            index: subjects[index].caption or ""
            for index, album in enumerate(albums)
            if every_caption
            or not self._has_cascade
            or not album
            or any(s.verdict is not Verdict.NO for s in album.values())
        }
        best = {index: best_picture(albums[index]) for index in wanted if albums[index]}
        words: dict[str, str] = {}
        if self.captions.has_second_segment:
            seen = {key: files[key] for key in best.values() if not pictures[key].lacks_second_look}
            words = look_at(seen, self.looks.describe)
        pairs = [(caption, words.get(best.get(i, ""), "")) for i, caption in wanted.items()]
        features = dict(zip(wanted, self.captions.encode(pairs), strict=True))
        joint = {}
        if head := self._early_fusion:
            shown = look_at({key: files[key] for key in best.values()}, self.looks.encoder.encode)
            joint = {i: head.read(joined(features[i], shown[best[i]])).score for i in best}
        captions = {index: self.captions.score(features[index]) for index in features}
        return [self._conclude(captions.get(i), a, joint.get(i)) for i, a in enumerate(albums)]

    def score_pictures(self, pictures: Iterable[tuple[str, Path]]) -> dict[str, PictureScore]:
        """Each picture's own score, by SHA-256."""
        return look_at(dict(pictures), self.looks.score)

    def score_file(self, file: Path) -> PictureScore:
        """The score of a picture that a user names."""
        return self.score_pictures([(_picture_key(file), file)]).popitem()[1]

    def score_captions(self, captions: Sequence[str]) -> list[float]:
        return [self.captions.score(f) for f in self.captions.encode([(c, "") for c in captions])]

    def _albums(
        self, subjects: Sequence[Subject], files: Mapping[str, Path]
    ) -> list[dict[str, PictureScore]]:
        """Each post's scored pictures: all of them, unless the first one settles the post."""
        albums = [sorted(key for key, _ in subject.pictures) for subject in subjects]
        scores = self.score_pictures((key, files[key]) for keys in albums for key in keys[:1])
        albums = [keys[:1] if keys and self._settles(scores[keys[0]]) else keys for keys in albums]
        rest = [key for keys in albums for key in keys if key not in scores]
        scores |= self.score_pictures((key, files[key]) for key in rest)
        return [{key: scores[key] for key in keys} for keys in albums]

    def _settles(self, picture: PictureScore) -> bool:
        """Whether the verdict would be the same beside any better picture and any caption."""
        manifest = self.bundle.manifest
        if not self._has_cascade or self._early_fusion or self.captions.has_second_segment:
            return False
        weakest = fuse(manifest.thresholds.caption_veto, picture.probability, manifest.fusion)
        is_sure = picture.verdict is Verdict.YES and picture.probability >= SURE_PICTURE
        return is_sure and weakest >= manifest.thresholds.yes

    def _conclude(
        self, caption: float | None, album: dict[str, PictureScore], joint: float | None
    ) -> Score:
        manifest = self.bundle.manifest
        suggests = caption is not None and caption >= manifest.thresholds.caption_sighting
        if not album:
            verdict = Verdict.UNSURE if suggests else Verdict.NO
            return Score(verdict, caption_score=caption, caption_suggests_sighting=suggests)
        best = best_picture(album)
        picture = album[best]
        verdict, fused = picture.verdict, None
        if caption is not None:
            fused = fuse(caption, picture.probability, manifest.fusion) if joint is None else joint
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


def best_picture(album: Mapping[str, PictureScore]) -> str:
    return max(album, key=lambda key: (album[key].lacks_second_look, album[key].probability, key))


def joined(caption: Vector, picture: Vector) -> Vector:
    """What an early fusion reads."""
    return np.concatenate([caption, picture])


def look_at(
    files: Mapping[str, Path], look: Callable[[Mapping[str, Views]], dict[str, T]]
) -> dict[str, T]:
    """What `look` finds in each picture, with only so many decoded at a time."""
    pairs = list(files.items())
    found: dict[str, T] = {}
    for start in range(0, len(pairs), PICTURES_IN_MEMORY):
        found |= look({key: Views(file) for key, file in pairs[start : start + PICTURES_IN_MEMORY]})
    return found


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
