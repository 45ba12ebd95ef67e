"""An evaluation as one HTML page that needs no other file."""

import base64
import io
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from physalia_etl.pictures import open_picture
from physalia_etl.training.evaluation import MEASURES, Evaluation

MISTAKES_SHOWN = 12
THUMBNAIL_SIDE = 320


def render(evaluation: Evaluation) -> str:
    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined
    )
    return pages.get_template("evaluation.html").render(
        evaluation=evaluation,
        measures=MEASURES,
        curves=_curves(evaluation) if len(set(evaluation.labels)) == 2 else None,
        thumbnail=_thumbnail,
        most=MISTAKES_SHOWN,
    )


def _curves(evaluation: Evaluation) -> str:
    figure = Figure(figsize=(10, 4), layout="constrained")
    left, right = figure.subplots(1, 2)
    ours, *others = evaluation.judgements
    lines = {line.name: line for line in ours.parts[:2]} | {"Fused": ours.verdict}
    lines |= {f"Fused, {other.title}": other.verdict for other in others}
    for (name, line), style in zip(lines.items(), (":", "--", "-", "-."), strict=False):
        precision, recall, _ = precision_recall_curve(evaluation.labels, line.scores)
        left.step(recall, precision, style, where="post", label=name)
        right.plot(*roc_curve(evaluation.labels, line.scores)[:2], style, label=name)
    left.set(title="Precision and recall", xlabel="Recall", ylabel="Precision")
    right.set(title="ROC", xlabel="Share of other posts accepted", ylabel="Recall")
    for axes in (left, right):
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        axes.grid(alpha=0.25)
    right.legend(loc="lower right")
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return _embedded("svg+xml", drawing)


def _thumbnail(file: Path) -> str:
    picture, saved = open_picture(file, THUMBNAIL_SIDE), io.BytesIO()
    picture.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    picture.save(saved, "JPEG", quality=80)
    return _embedded("jpeg", saved)


def _embedded(kind: str, content: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content.getvalue()).decode()}"
