"""The starter bundle's quality: python -m benchmarks.classifier PHOTOS SCRATCH

The arguments are those of scripts.fit_starter, whose features it reuses. Each photo is scored by
heads that were fitted without it, and the captions are the held-out ones.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageEnhance, ImageFilter

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.fusion import fuse
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.lots import look_at
from physalia_etl.classify.scorer import Scorer, Subject
from physalia_etl.evidence import Verdict
from physalia_etl.settings import ModelSettings
from scripts.fit_starter import FUSION, GATE, THRESHOLDS, Fitter
from scripts.starter import scenes
from scripts.starter.captions import Caption, written_captions
from scripts.starter.measures import measure, measure_photos, scorers
from scripts.starter.networks import FP32, RESNET50, FolderCache
from scripts.starter.photos import Photo

Bundles = Mapping[Photo, Bundle]
Change = Callable[[Photo], Image.Image]

FIRST_HAND = ("sighting", "neutral")
# A photo of the animal is in this many posts, one in five of them with a second-hand caption.
POSTS_OF_EACH_ANIMAL = 10
FOLDS = 5
SPOILED: dict[str, Change] = {
    "nearly grey": lambda photo: ImageEnhance.Color(photo.open()).enhance(0.15),
    "dark": lambda photo: ImageEnhance.Brightness(photo.open()).enhance(0.4),
    "blurred": lambda photo: photo.open().filter(ImageFilter.GaussianBlur(2)),
}


def far_away(photo: Photo) -> Image.Image:
    return scenes.far_away(photo.open(), 0.2, random.Random(photo.key))


def show(name: str, figures: Mapping[str, float]) -> None:
    print(f"{name:34}", "  ".join(f"{key} {value:.4g}" for key, value in figures.items()))


def first_scores(bundles: Bundles, cache: FolderCache) -> dict[Photo, float]:
    """In fp32, in which the fast path also decides what lies near the gate."""
    encoder = PictureEncoder(RESNET50, FP32)
    features = look_at({photo.key: photo.file for photo in bundles}, encoder.encode, cache)
    return {
        photo: LinearHead.of(b, "picture", b.manifest.picture.head).read(features[photo.key]).score
        for photo, b in bundles.items()
    }


def show_gate(name: str, bundles: Bundles, cache: FolderCache) -> None:
    scores = first_scores(bundles, cache)
    animals = [score for photo, score in scores.items() if photo.is_animal]
    passed = sum(score >= GATE for score in scores.values()) / len(scores)
    lost = sum(score < GATE for score in animals)
    show(f"Gate: {name}", {"animals_lost": lost, "lowest": min(animals), "passed": passed})


def show_captions(bundle: Bundle, captions: Sequence[Caption], cache: FolderCache) -> None:
    scores = Scorer(bundle, ModelSettings(), cache).score_captions([c.text for c in captions])
    for kind in sorted({caption.kind for caption in captions}):
        of_kind = [s for s, c in zip(scores, captions, strict=True) if c.kind == kind]
        held = sum(score < THRESHOLDS.caption_veto for score in of_kind)
        show(f"Captions held back: {kind}", {"held": held, "of": len(of_kind)})


def pair(photos: Sequence[Photo], captions: Sequence[Caption]) -> list[tuple[Photo, Caption]]:
    own = [caption for caption in captions if caption.kind in FIRST_HAND]
    rest = [caption for caption in captions if caption.kind not in FIRST_HAND]
    posts = []
    for photo in photos:
        chance = random.Random(photo.key)
        turns = [own if turn % 5 else rest for turn in range(POSTS_OF_EACH_ANIMAL)]
        posts += [(photo, chance.choice(c)) for c in (turns if photo.is_animal else [captions])]
    return posts


def show_posts(bundles: Bundles, captions: Sequence[Caption], cache: FolderCache) -> None:
    """Each part alone, on posts that pair photos with captions at random."""
    first = first_scores(bundles, cache)
    truth = []
    judged = defaultdict(list)
    for scorer, photos in scorers(bundles, cache):
        posts = pair(photos, captions)
        subjects = [Subject(caption.text, ((p.key, p.file),)) for p, caption in posts]
        scores = scorer.score_posts(subjects, every_caption=True)
        for (photo, caption), whole in zip(posts, scores, strict=True):
            truth.append(photo.is_animal and caption.kind in FIRST_HAND)
            said, seen = whole.caption_score or 0, first[photo]
            parts = {"mBERT": said, "ResNet50": seen, "their fusion": fuse(said, seen, FUSION)}
            for name, score in parts.items():
                judged[name].append((score, Verdict.YES if score >= 0.5 else Verdict.NO))
            judged["with the second look"].append((whole.score or 0, whole.verdict))
    for name, verdicts in judged.items():
        show(f"Posts: {name}", measure(truth, verdicts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("scratch", type=Path)
    arguments = parser.parse_args()
    fitter = Fitter(arguments.photos, arguments.scratch)
    cache, photos = fitter.cache, fitter.photos
    by_repository = fitter.leaving_out(lambda photo: photo.repository)
    by_fold = fitter.leaving_out(lambda photo: f"fold-{int(photo.key, 16) % FOLDS}")

    def changed(chosen: Sequence[Photo], change: Change) -> Bundles:
        folder = fitter.scratch / "pictures"
        return {photo.changed(change(photo), folder): by_repository[photo] for photo in chosen}

    show("Photos, repository left out", measure_photos(by_repository, cache))
    show("Photos, a fifth left out", measure_photos(by_fold, cache))
    animals = [photo for photo in photos if photo.is_animal]
    alike = [p for p in photos if p.kind in ("cnidaria", "litter") and p.key < "8"]
    show("Photos, far away", measure_photos(changed(animals + alike, far_away), cache))
    show_gate("repository left out", by_repository, cache)
    for name, change in SPOILED.items():
        show_gate(name, changed(animals, change), cache)

    captions = written_captions("held_out_captions")
    show_captions(by_fold[photos[0]], captions, cache)
    show_posts(by_repository, captions, cache)


if __name__ == "__main__":
    main()
