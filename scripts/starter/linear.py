"""Logistic regression, as a head."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from physalia_etl.classify.features import Vector
from physalia_etl.classify.heads import LinearHead
from physalia_etl.classify.manifest import HeadSpec, Label


def fit_linear(
    features: Vector, names: Sequence[str], labels: Sequence[Label], inverse_penalty: float
) -> LinearHead:
    """Fit on centred features of unit mean variance, and fold that scaling into the weights."""
    centre, spread = features.mean(0), np.sqrt(features.var(0).mean())
    model = LogisticRegression(C=inverse_penalty, max_iter=1000)
    model.fit((features - centre) / spread, names)
    by_name = {label.name: label for label in labels}
    weight = model.coef_ / spread
    spec = HeadSpec(labels=tuple(by_name[name] for name in model.classes_))
    return LinearHead(spec, weight, model.intercept_ - weight @ centre)
