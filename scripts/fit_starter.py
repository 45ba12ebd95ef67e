"""Fit the starter bundle: python -m scripts.fit_starter PHOTOS SCRATCH

PHOTOS holds labelled photos and their manifest.csv. SCRATCH keeps features between runs.
"""

import argparse
from collections.abc import Callable, Collection, Mapping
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
from scripts.starter.captions import caption_head, written_captions
from scripts.starter.measures import measure_photos
from scripts.starter.networks import MBERT, RESNET50, SIGLIP, FolderCache
from scripts.starter.photos import Photo, read_photos

STARTER = Path(__file__).parents[1] / "models" / "starter"

# A caption that says nothing scores 0.5, which leaves the picture's score as it is.
FUSION = Fusion(rule="product", prior=0.5)
THRESHOLDS = Thresholds(
    unsure=0.01,
    yes=0.5,
    picture_unsure=0.03,
    picture_yes=0.6,
    caption_veto=0.25,
    caption_sighting=0.65,
)
GATE = 0.02
SPOT_GATE = 0.1
SPOT_PENALTY = 0.5
MEDIUM_CALIBRATION = {"slope": 2.0, "shift": 3.5}


class Fitter:
    """Fits bundles on all the captions, and on all the photos or some of them."""

    def __init__(self, photos_folder: Path, scratch: Path) -> None:
        self.scratch, self.cache = scratch, FolderCache(scratch)
        self.photos = read_photos(photos_folder, scratch / "pictures")
        self._captions = written_captions()
        self._examples = pictures.with_variants(self.photos, scratch / "pictures")
        self._caption = caption_head(self._captions, self.cache)
        self._described = descriptions.subject_head(self.cache)
        self._medium = descriptions.medium_head(self.cache)
        self._medium.spec = self._medium.spec.model_copy(update=MEDIUM_CALIBRATION)

    def fit(self, folder: Path, without: Collection[Photo] = ()) -> Bundle:
        unseen = set(without)
        photos = [photo for photo in self.photos if photo not in unseen]
        examples = [example for example in self._examples if unseen.isdisjoint(example.sources)]
        heads = {
            "caption": self._caption,
            "picture": pictures.first_look_head(examples, self.cache),
            "second_look": pictures.corrected(self._described, photos, self.cache),
            "medium": self._medium,
        }
        tensors = {k: v for part, head in heads.items() for k, v in head.tensors(part).items()}
        return Bundle.write(folder, _manifest(heads, len(self._captions), len(photos)), tensors)

    def leaving_out(self, group_of: Callable[[Photo], str]) -> dict[Photo, Bundle]:
        """For each photo, a bundle that was fitted without the photo's whole group."""
        bundles: dict[Photo, Bundle] = {}
        for name in sorted(set(map(group_of, self.photos))):
            group = [photo for photo in self.photos if group_of(photo) == name]
            bundles |= dict.fromkeys(group, self.fit(self.scratch / "without" / name, group))
        return bundles


def _manifest(heads: Mapping[str, LinearHead], captions: int, photos: int) -> Manifest:
    return Manifest(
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
            TrainingData(name="model-written captions", count=captions, labelled_by="a model"),
            TrainingData(
                name="photos from public repositories",
                count=photos,
                labelled_by="their sources; a few by a model",
            ),
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("scratch", type=Path)
    arguments = parser.parse_args()
    fitter = Fitter(arguments.photos, arguments.scratch)
    figures = measure_photos(fitter.leaving_out(lambda photo: photo.repository), fitter.cache)
    metrics = {f"left_out_photos_{name}": round(value, 3) for name, value in figures.items()}

    whole = fitter.fit(fitter.scratch / "whole")
    manifest = whole.manifest.model_copy(update={"metrics": metrics})
    print(Bundle.write(STARTER, manifest, whole.tensors).id, metrics)


if __name__ == "__main__":
    main()
