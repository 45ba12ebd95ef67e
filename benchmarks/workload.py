"""Posts to time the product on, as an Instaloader download folder. No two share a picture."""

import random
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count
from math import cos, log, radians, sin
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from physalia_etl.pictures import open_picture
from scripts.sample import (
    ARACAJU,
    BRASILIA,
    CASCAIS,
    CASSINO,
    NATAL,
    UBATUBA,
    draw_picture,
    write_post,
)
from scripts.starter.captions import PLACES, written_captions

ALBUM_SIZES = {1: 80, 2: 12, 3: 5, 5: 3}
SIZES = ((1080, 1080), (1080, 1350), (1080, 810))
# Rocha (2023) reports a median of 55 words and a mean of 80, and Instagram allows 2,200 characters.
WORDS = (log(55), 0.87)
MAX_CHARACTERS = 2200
HASHTAGS = "caravelaportuguesa aguaviva praia mar natureza verao cnidarios litoral biologia oceano"


@dataclass(frozen=True)
class Mix:
    """The shares of the posts by place, and the share of those not abroad that show the animal."""

    coast: float
    abroad: float
    inland: float
    animals: float


# In Rocha (2023) about half of the coastal posts were sightings.
MIXES = {
    "coastal": Mix(coast=1, abroad=0, inland=0, animals=0.5),
    "few-animals": Mix(coast=1, abroad=0, inland=0, animals=0.1),
    "paper": Mix(coast=0.17, abroad=0.32, inland=0.08, animals=0.3),
}


@dataclass(frozen=True)
class Shot:
    """The nth picture made from a photo or, without one, the nth drawing."""

    photo: Path | None
    number: int
    is_animal: bool


def write_workload(folder: Path, mix: Mix, posts: int, photos: Path | None) -> None:
    """`photos` has a folder `physalia`, and other folders of what is not the animal."""
    dice, sizes = random.Random(0), random.Random(1)
    animals, others = (_shots(photos, is_animal) for is_animal in (True, False))
    lines = written_captions()
    sightings = [line.text for line in lines if line.kind == "sighting"]
    placeless = [line.text for line in lines if line.kind in ("lesson", "warning", "neutral")]
    files = {}
    for number in range(posts):
        is_animal = dice.random() < mix.animals
        opening, tag = dice.choice(sightings if is_animal else placeless), None
        if (where := dice.random()) < mix.coast:
            if dice.random() < 0.6:
                opening = f"{dice.choice(PLACES)}: {opening}"
            else:
                tag = dice.choice((UBATUBA, ARACAJU, CASSINO, NATAL))
        elif where < mix.coast + mix.abroad + mix.inland:
            tag = CASCAIS if where < mix.coast + mix.abroad else BRASILIA
        day = date(2026, 1, 1) - timedelta(days=number % 3000)
        caption = _caption(opening, placeless, dice)
        (size,) = sizes.choices(list(ALBUM_SIZES), list(ALBUM_SIZES.values()))
        blanks = [Image.new("RGB", (1, 1))] * size
        record = write_post(folder, f"Bench{number}", caption, f"{day} 15:00", tag, blanks)
        for position in range(size):
            shows_it = is_animal and (position == 0 or dice.random() < 0.5)
            ending = f"_{position + 1}.jpg" if size > 1 else ".jpg"
            file = record.with_name(record.name.replace(".json.xz", ending))
            files[file] = next(animals if shows_it else others)
    with ThreadPoolExecutor() as pool:
        list(pool.map(_save, files.values(), files))


def _caption(opening: str, lines: Sequence[str], dice: random.Random) -> str:
    length = round(dice.lognormvariate(*WORDS))
    tags = [f"#{tag}" for tag in dice.sample(HASHTAGS.split(), min(10, 1 + length // 6))]
    words = opening.split()
    while len(words) < length - len(tags):
        words += dice.choice(lines).split()[: length - len(tags) - len(words)]
    return " ".join(words + tags)[:MAX_CHARACTERS]


def _shots(photos: Path | None, is_animal: bool) -> Iterator[Shot]:
    if photos is None:
        return (Shot(None, 2 * number + is_animal, is_animal) for number in count())
    files = [
        f for f in sorted(photos.glob("*/*.jpg")) if (f.parent.name == "physalia") == is_animal
    ]
    if not files:
        raise SystemExit(f"{photos} needs .jpg files in a folder `physalia`, and in others.")
    random.Random(0).shuffle(files)
    return (Shot(file, number, is_animal) for number in count() for file in files)


def _save(shot: Shot, file: Path) -> None:
    dice = np.random.default_rng(list(file.name.encode()))
    width, height = size = SIZES[dice.integers(len(SIZES))]
    if shot.photo:
        picture = _turned(open_picture(shot.photo, 1080), shot.number)
    else:
        picture = draw_picture(shot.number, 1080, shot.is_animal)
    pixels = np.asarray(ImageOps.fit(picture, size, Image.Resampling.BILINEAR), np.int16)
    # Grain gives an enlarged photo the bytes, and so the decoding time, of a real one.
    grainy = (pixels + dice.integers(-7, 8, (height, width, 1), np.int16)).clip(0, 255)
    Image.fromarray(grainy.astype(np.uint8)).save(file, quality=80, progressive=True)


def _turned(photo: Image.Image, number: int) -> Image.Image:
    """Mirrored and turned so far from its other versions that it is no repost of them."""
    turned = (ImageOps.mirror(photo) if number % 2 else photo).rotate(
        90 * (number // 2 % 4), expand=True
    )
    if not (degrees := (0, 45, 22, 67, 11, 56, 33, 78)[number // 8 % 8]):
        return turned
    side = int(min(turned.size) / (sin(radians(degrees)) + cos(radians(degrees))))
    left, top = (turned.width - side) // 2, (turned.height - side) // 2
    return turned.rotate(degrees, Image.Resampling.BICUBIC).crop(
        (left, top, left + side, top + side)
    )
