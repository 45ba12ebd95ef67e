"""Fit the starter bundle: python -m scripts.fit_starter PHOTOS SCRATCH

PHOTOS holds labelled photos and their manifest.csv. SCRATCH keeps features between runs.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.manifest import (
    CaptionModel,
    Fusion,
    Manifest,
    PictureModel,
    SecondLook,
    Thresholds,
    TrainingData,
)
from scripts.starter import descriptions, pictures
from scripts.starter.captions import Caption, caption_head, written_captions
from scripts.starter.measures import measure, score_photos
from scripts.starter.networks import MBERT, RESNET50, SIGLIP, FolderCache
from scripts.starter.photos import Photo, read_photos

STARTER = Path(__file__).parents[1] / "models" / "starter"

# A caption that says nothing scores 0.5, which leaves the picture's score as it is.
FUSION = Fusion(rule="product", prior=0.5)
THRESHOLDS = Thresholds(
    unsure=0.03,
    yes=0.5,
    picture_unsure=0.05,
    picture_yes=0.7,
    caption_veto=0.2,
    caption_sighting=0.65,
)
GATE = 0.03
SPOT_GATE = 0.1
SPOT_PENALTY = 0.5
MEDIUM_CALIBRATION = {"slope": 2.0, "shift": 3.5}


def fit_heads(
    photos: Sequence[Photo], captions: Sequence[Caption], scratch: Path
) -> dict[str, LinearHead]:
    cache = FolderCache(scratch)
    medium = descriptions.medium_head(cache)
    medium.spec = medium.spec.model_copy(update=MEDIUM_CALIBRATION)
    return {
        "caption": caption_head(captions, cache),
        "picture": pictures.first_look_head(photos, cache, scratch / "pictures"),
        "second_look": pictures.corrected(descriptions.subject_head(cache), photos, cache),
        "medium": medium,
    }


def fit(
    photos: Sequence[Photo], captions: Sequence[Caption], scratch: Path, folder: Path
) -> Bundle:
    heads = fit_heads(photos, captions, scratch)
    manifest = Manifest(
        name="starter",
        caption=CaptionModel(encoder=MBERT, head=heads["caption"].spec),
        picture=PictureModel(encoder=RESNET50, head=heads["picture"].spec),
        second_look=SecondLook(
            encoder=SIGLIP,
            head=heads["second_look"].spec,
            medium=heads["medium"].spec,
            gate=GATE,
            spot_gate=SPOT_GATE,
            spot_penalty=SPOT_PENALTY,
        ),
        fusion=FUSION,
        thresholds=THRESHOLDS,
        training_data=(
            TrainingData(name="model-written captions", count=len(captions), labelled_by="a model"),
            TrainingData(
                name="photos from public repositories",
                count=len(photos),
                labelled_by="their sources; a few by a model",
            ),
        ),
    )
    tensors = {k: v for part, head in heads.items() for k, v in head.tensors(part).items()}
    return Bundle.write(folder, manifest, tensors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("scratch", type=Path)
    arguments = parser.parse_args()
    scratch, captions = arguments.scratch, written_captions()
    photos = read_photos(arguments.photos, scratch / "pictures")

    trial = fit([p for p in photos if p.is_for_tuning], captions, scratch, scratch / "trial")
    held_out = [photo for photo in photos if not photo.is_for_tuning]
    scores = score_photos(trial, held_out, FolderCache(scratch))
    figures = measure([p.is_animal for p in held_out], [(s.probability, s.verdict) for s in scores])
    metrics = {f"held_out_photos_{name}": round(value, 3) for name, value in figures.items()}

    whole = fit(photos, captions, scratch, scratch / "whole")
    manifest = whole.manifest.model_copy(update={"metrics": metrics})
    print(Bundle.write(STARTER, manifest, whole.tensors).id, metrics)


if __name__ == "__main__":
    main()
