"""From a recipe and labelled posts to a bundle. The test posts never come here."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from physalia_etl.classify import base_models
from physalia_etl.classify.bundle import Bundle
from physalia_etl.classify.encoders import CaptionEncoder
from physalia_etl.classify.features import Vector
from physalia_etl.classify.heads import LinearHead, with_odds
from physalia_etl.classify.lots import Picture, look_at
from physalia_etl.classify.manifest import (
    AddedHead,
    CaptionEncoderSpec,
    CaptionModel,
    Fusion,
    Manifest,
    PictureModel,
    WordCountSpec,
)
from physalia_etl.classify.scorer import Scorer, joined
from physalia_etl.classify.word_counts import IDF_TENSOR, WordCounter, fit_idf
from physalia_etl.evidence import Verdict
from physalia_etl.training import estimators, parts
from physalia_etl.training.examples import filtered
from physalia_etl.training.metrics import Counts
from physalia_etl.training.parts import CaptionFeatures, Features, PictureFeatures, Workshop
from physalia_etl.training.rows import (
    Row,
    Rows,
    files_of,
    for_each_picture,
    labels_of,
    with_best_picture,
)
from physalia_etl.training.splits import Group, posts_of
from physalia_etl.training.thresholds import raise_for_precision


class Trainer:
    """Begins with the starter, and replaces or corrects it part by part."""

    def __init__(self, shop: Workshop, train: list[Group], validation: list[Group]) -> None:
        self.shop, self.recipe = shop, shop.recipe
        starter = Bundle.starter()
        self._starter = Scorer(starter, shop.settings, shop.cache)
        self._manifest = starter.manifest.model_copy(update={"name": self.recipe.name})
        self._tensors = dict(starter.tensors)
        self._keeps = [p.encoder == "starter" for p in (self.recipe.caption, self.recipe.picture)]
        if self._keeps[1] and (second_look := starter.manifest.second_look):
            base_models.resolve(second_look.encoder.base, shop.settings)
        self._posts = Rows(self._rows(train), self._rows(validation))

    def train(self) -> Bundle:
        """Writes the bundle into the draft folder."""
        pictures, captions = self._fit_picture(), self._fit_caption()
        fusion = self.recipe.fusion
        if fusion.rule == "early":
            self.shop.say("Fitting the early fusion.")
            rows = self._augmented(self._pictures(for_fusion=True).for_fitting(fusion))

            def both(rows: Sequence[Row]) -> Vector:
                return np.stack(list(map(joined, captions(rows), pictures(rows))))

            self._add("early_fusion", parts.fit_head(self.shop, fusion, rows, both, self._prior))
        if self.recipe.media_classes:
            self._add("media", parts.fit_media(self.shop, self._pictures(), pictures))
        rule = "product" if fusion.rule == "early" else fusion.rule
        self._set(fusion=Fusion(rule=rule, prior=self._prior))
        return self._settle()

    def _rows(self, groups: list[Group]) -> list[Row]:
        numbers = {example.mark: number for number, g in enumerate(groups) for example in g}
        examples = filtered(posts_of(groups), self.recipe.filters)
        albums = [e.subject.pictures for e in examples if len(e.subject.pictures) > 1]
        scores = self._starter.score_pictures(pair for album in albums for pair in album)
        rows = (Row(e, e.is_sighting(self.recipe.scheme), numbers[e.mark]) for e in examples)
        return [with_best_picture(row, scores) for row in rows]

    def _pictures(self, for_fusion: bool = False) -> Rows:
        sides = self._posts.train, self._posts.validation
        kept = ([r for r in side if for_fusion or not r.example.is_disowned] for side in sides)
        return Rows(*map(for_each_picture, kept))

    def _augmented(self, rows: Rows) -> Rows:
        return rows.with_copies() if self.recipe.picture.augment else rows

    @cached_property
    def _prior(self) -> float:
        """The share of sightings that both parts assume. Labels from a queue overstate it."""
        if any(self._keeps):
            return self._starter.bundle.manifest.fusion.prior
        return min(float(labels_of(self._posts.train).mean()), 0.5)

    def _fit_picture(self) -> Features:
        part, spec = self.recipe.picture, self._manifest.picture.encoder
        rows, features = self._pictures().for_fitting(part), PictureFeatures(spec, self.shop)
        self.shop.say(f"Learning from {len(rows.train):,} pictures.")
        if part.encoder == "starter":
            found = look_at(files_of(rows.train), self._correction_features, self.shop.cache)
            inputs = np.stack([found[row.picture] for row in rows.train])
            # Sightings never outweigh the rest, however many of them were picked for labelling.
            prior = min(float(labels_of(rows.train).mean()), self._prior)
            self._correct("picture_correction", inputs, rows.train, prior)
            return features
        if part.fine_tune:
            spec, head = parts.fine_tune(self.shop, part, spec, rows, features.pixels)
            features = PictureFeatures(spec, self.shop)
            head = self._calibrated(head, features, rows)
        else:
            head = parts.fit_head(self.shop, part, self._augmented(rows), features, self._prior)
        self._tensors |= head.tensors("picture")
        self._set(picture=PictureModel(encoder=spec, head=head.spec), second_look=None)
        return features

    def _fit_caption(self) -> Features:
        part, shop, base = self.recipe.caption, self.shop, self._manifest.caption.encoder
        assert isinstance(base, CaptionEncoderSpec), "the starter reads captions with mBERT"
        rows, words = self._posts.for_fitting(part), self._words()
        shop.say(f"Learning from {len(rows.train):,} captions.")
        spec: CaptionEncoderSpec | WordCountSpec
        if part.encoder == "tfidf":
            spec = WordCountSpec(normalisation=part.normalisation)
            self._tensors[IDF_TENSOR] = fit_idf((row.example.caption for row in rows.train), spec)
            counter = WordCounter(spec, self._tensors[IDF_TENSOR])
            features = CaptionFeatures(counter, words, shop.cache)
        else:
            spec = base if part.encoder == "starter" else parts.with_all_layers(base, shop)
            encoder = CaptionEncoder(spec, shop.settings)
            features = CaptionFeatures(encoder, words, shop.cache)
        if part.encoder == "starter":
            inputs = [with_odds(f, self._starter.captions.score(f)) for f in features(rows.train)]
            self._correct("caption_correction", np.stack(inputs), rows.train, self._prior)
            return features
        if part.fine_tune:
            spec, head = parts.fine_tune(
                shop,
                part,
                encoder.spec,
                rows,
                lambda r, _: encoder.network_input(*features.segments(r)),
            )
            features.encoder = CaptionEncoder(spec, shop.settings)
            head = self._calibrated(head, features, rows)
        else:
            head = parts.fit_head(shop, part, rows, features, self._prior)
        self._tensors |= head.tensors("caption")
        self._set(caption=CaptionModel(encoder=spec, head=head.spec))
        return features

    def _words(self) -> dict[str, str]:
        if not self.recipe.caption.picture_in_words:
            return {}
        shown = [row for row in self._posts.train + self._posts.validation if row.picture]
        return look_at(files_of(shown), self._starter.looks.describe, self.shop.cache)

    def _correction_features(self, picture: Picture) -> Vector:
        looks = self._starter.looks
        return looks.correction_features(picture, looks.score(picture))

    def _calibrated(self, head: LinearHead, features: Features, rows: Rows) -> LinearHead:
        held = rows.validation
        return estimators.calibrated(head, features(held), labels_of(held), self._prior)

    def _correct(self, name: AddedHead, inputs: Vector, rows: list[Row], prior: float) -> None:
        threshold = self._manifest.thresholds.picture_yes if name == "picture_correction" else 0.5
        labels, groups = labels_of(rows), np.array([row.group for row in rows])
        head = estimators.fit_correction(inputs, labels, groups, prior, threshold)
        self._add(name, head)
        if estimators.are_too_few(labels):
            self.shop.say(
                f"  Too few to correct the starter: {labels.sum():,} sightings and "
                f"{(~labels).sum():,} others, and it takes {estimators.FEWEST_TO_CORRECT} of each."
            )
        elif not head:
            self.shop.say("  No correction clearly beats the starter's score on them.")

    def _add(self, name: AddedHead, head: LinearHead | None) -> None:
        if head:
            self._tensors |= head.tensors(name)
            self._set(added_heads=self._manifest.added_heads | {name: head.spec})

    def _set(self, **changes: object) -> None:
        self._manifest = self._manifest.model_copy(update=changes)

    def _settle(self) -> Bundle:
        """Set the thresholds. A corrected starter sheds what makes it worse on validation."""
        held = [row for row in self._posts.validation if row.picture]
        subjects, labels = [row.example.subject for row in held], labels_of(held)

        def counts(bundle: Bundle) -> Counts:
            scores = Scorer(bundle, self.shop.settings, self.shop.cache).score_posts(subjects)
            return Counts.of(labels, np.array([score.verdict == Verdict.YES for score in scores]))

        doubtful: tuple[AddedHead, ...] = ("caption_correction", "picture_correction")
        for shed in range(len(doubtful) + 1):
            heads = {
                k: v for k, v in self._manifest.added_heads.items() if k not in doubtful[:shed]
            }
            draft = self._write(self._manifest.model_copy(update={"added_heads": heads}))
            scores = Scorer(draft, self.shop.settings, self.shop.cache).score_posts(subjects)
            strict = raise_for_precision(draft.manifest.thresholds, scores, labels, self._keeps[1])
            bundle = self._write(draft.manifest.model_copy(update={"thresholds": strict}))
            if not (
                all(self._keeps) and counts(bundle).is_worse_than(counts(self._starter.bundle))
            ):
                return bundle
        return draft

    def _write(self, manifest: Manifest) -> Bundle:
        return Bundle.write(self.shop.draft, manifest, self._tensors)
