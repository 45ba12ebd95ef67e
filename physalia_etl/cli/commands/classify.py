"""`classify`: the classifier's view of picture files."""

import json
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

LINES_AT_A_TIME = 64


@app.command()
def classify(
    pictures: Annotated[list[str], typer.Argument(metavar="PICTURE...", show_default=False)],
) -> None:
    """Say whether each picture shows the animal.

    Prints one JSON line each: file, probability, media_class and verdict (yes, unsure or no).
    A file that cannot be read gets a line with its error, and the command then exits with 1.

    Example: physalia-etl classify beach/*.jpg
    """
    from physalia_etl.classify.scorer import Scorer
    from physalia_etl.errors import UserError
    from physalia_etl.pictures import UnreadablePictureError
    from physalia_etl.settings import load_settings
    from physalia_etl.store.bundles import active_if_any

    settings = load_settings()
    scorer = Scorer(active_if_any(settings), settings.models)
    failures = 0
    for start in range(0, len(pictures), LINES_AT_A_TIME):
        files = pictures[start : start + LINES_AT_A_TIME]
        for file, score in zip(files, scorer.score_files(list(map(Path, files))), strict=True):
            line: dict[str, str | float | None] = {"file": file}
            if isinstance(score, UnreadablePictureError):
                failures += 1
                line |= {"probability": None, "media_class": None, "verdict": None}
                line["error"] = str(score)
            else:
                line["probability"] = round(score.probability, 6)
                line |= {"media_class": score.media_class, "verdict": score.verdict}
            print(json.dumps(line), flush=True)
    if failures:
        raise UserError(f"{failures} of {len(pictures)} files could not be read; see their lines.")
