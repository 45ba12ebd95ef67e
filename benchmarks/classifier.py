"""The starter bundle's quality: python -m benchmarks.classifier PHOTOS SCRATCH

The arguments are those of scripts.fit_starter, whose features it reuses. The heads are fitted
again on the tuning repositories and three quarters of the captions, and measured on the rest.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import PictureEncoder
from physalia_etl.classify.fusion import fuse
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.scorer import Scorer, Subject, look_at
from physalia_etl.evidence import Verdict
from scripts.fit_starter import fit
from scripts.starter import scenes
from scripts.starter.captions import Caption, written_captions
from scripts.starter.measures import measure, score_photos
from scripts.starter.networks import FP32, RESNET50, FolderCache
from scripts.starter.photos import Photo, read_photos

FIRST_HAND = ("sighting", "neutral")
# A photo of the animal is in this many posts, one in five of them with a second-hand caption.
POSTS_OF_EACH_ANIMAL = 10


def show(name: str, figures: dict[str, float]) -> None:
    print(f"{name:34}", "  ".join(f"{key} {value:.3g}" for key, value in figures.items()))


def show_photos(name: str, bundle: Bundle, photos: Sequence[Photo], cache: FolderCache) -> None:
    judged = [(s.probability, s.verdict) for s in score_photos(bundle, photos, cache)]
    show(name, measure([photo.is_animal for photo in photos], judged))


def first_scores(bundle: Bundle, photos: Sequence[Photo], cache: FolderCache) -> dict[str, float]:
    head = LinearHead.of(bundle, "picture", bundle.manifest.picture.head)
    encoder = PictureEncoder(RESNET50, FP32, cache)
    features = look_at({photo.key: photo.file for photo in photos}, encoder.encode)
    return {key: head.read(vector).score for key, vector in features.items()}


def show_gate(name: str, bundle: Bundle, photos: Sequence[Photo], cache: FolderCache) -> None:
    assert bundle.manifest.second_look
    scores, gate = first_scores(bundle, photos, cache), bundle.manifest.second_look.gate
    animals = [scores[photo.key] for photo in photos if photo.is_animal]
    others = [scores[photo.key] < gate for photo in photos if not photo.is_animal]
    lost, ruled_out = sum(score < gate for score in animals), sum(others) / len(others)
    show(name, {"animals_lost": lost, "lowest": min(animals), "others_ruled_out": ruled_out})


def show_captions(bundle: Bundle, captions: Sequence[Caption], cache: FolderCache) -> None:
    scores = Scorer(bundle, FP32, cache).score_captions([c.text for c in captions])
    veto = bundle.manifest.thresholds.caption_veto
    for kind in sorted({caption.kind for caption in captions}):
        held = [s < veto for s, c in zip(scores, captions, strict=True) if c.kind == kind]
        show(f"Captions held back: {kind}", {"held": sum(held), "of": len(held)})


def show_posts(
    bundle: Bundle, photos: Sequence[Photo], captions: Sequence[Caption], cache: FolderCache
) -> None:
    """Each part alone, on posts that pair photos with captions at random."""
    chance = random.Random(0)
    own = [caption for caption in captions if caption.kind in FIRST_HAND]
    rest = [caption for caption in captions if caption.kind not in FIRST_HAND]
    posts = [(photo, chance.choice(captions)) for photo in photos if not photo.is_animal] + [
        (photo, chance.choice(own if turn % 5 else rest))
        for photo in photos
        if photo.is_animal
        for turn in range(POSTS_OF_EACH_ANIMAL)
    ]
    truth = [photo.is_animal and caption.kind in FIRST_HAND for photo, caption in posts]
    scorer, first = Scorer(bundle, FP32, cache), first_scores(bundle, photos, cache)
    said = scorer.score_captions([caption.text for _, caption in posts])
    seen = [first[photo.key] for photo, _ in posts]
    both = [fuse(*scores, bundle.manifest.fusion) for scores in zip(said, seen, strict=True)]
    for name, part in (("mBERT", said), ("ResNet50", seen), ("their fusion", both)):
        judged = [(score, Verdict.YES if score >= 0.5 else Verdict.NO) for score in part]
        show(f"Posts: {name}", measure(truth, judged))
    whole = scorer.score_posts([Subject(c.text, ((p.key, p.file),)) for p, c in posts])
    show("Posts: with the second look", measure(truth, [(s.score or 0, s.verdict) for s in whole]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("scratch", type=Path)
    arguments = parser.parse_args()
    scratch, cache = arguments.scratch, FolderCache(arguments.scratch)
    photos = read_photos(arguments.photos, scratch / "pictures")
    tuning = [photo for photo in photos if photo.is_for_tuning]
    held_out = [photo for photo in photos if not photo.is_for_tuning]
    captions = written_captions()
    taught = [caption for index, caption in enumerate(captions) if index % 4]

    bundle = fit(tuning, taught, scratch, scratch / "trial")
    show_photos("Held-out photos", bundle, held_out, cache)
    show_gate("Gate, held-out photos", bundle, held_out, cache)
    far = [
        p.changed(scenes.far_away(p.open(), 0.2, random.Random(p.key)), scratch / "pictures")
        for p in held_out
        if p.kind in ("physalia", "cnidaria") or (p.kind == "litter" and p.key < "4")
    ]
    show_photos("Held-out photos, far away", bundle, far, cache)
    show_captions(bundle, captions[::4], cache)
    show_posts(bundle, held_out, captions[::4], cache)

    swapped = fit(held_out, taught, scratch, scratch / "swapped")
    show_photos("Tuning photos, heads from the rest", swapped, tuning, cache)
    show_gate("Gate, the same", swapped, tuning, cache)


if __name__ == "__main__":
    main()
