"""Which counts win: a person's answer, then a table's columns, then the caption."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from physalia_etl.enrich.counts.animals import read_animals, read_condition
from physalia_etl.enrich.counts.phrases import prepare, without_day_numbers
from physalia_etl.enrich.counts.stings import blames_physalia, read_stings
from physalia_etl.evidence import NO_ANIMALS, Answer, Counts, MediaClass, Question, Stings
from physalia_etl.post import Content, SourceFact


def read_counts(caption: str | None, posted_at: datetime | None = None) -> Counts:
    """What a caption states. Nobody has confirmed its stings."""
    text = prepare(caption or "")
    if posted_at:
        text = without_day_numbers(text, posted_at.date())
    animals = read_animals(text)
    return Counts(
        animals, None if animals == NO_ANIMALS else read_condition(text), read_stings(text)
    )


def choose_counts(
    content: Content, read: Counts, answers: Mapping[Question, Sequence[Answer]]
) -> Counts:
    """`read` is what the caption states. To say that a post shows a sting is to confirm it."""
    given = next((answer.counts for answer in answers.get(Question.COUNT, ())), None)
    counts = given or _stated(content, read)
    if all(one.media_class != MediaClass.ACCIDENT for one in answers.get(Question.ANIMAL, ())):
        return counts
    stings = counts.stings
    if not (stings and stings.number):
        stings = Stings(1, blames_physalia(prepare(content.caption or "")))
    return replace(counts, stings=replace(stings, is_confirmed=True))


def _stated(content: Content, read: Counts) -> Counts:
    animals = content.animals or read.animals
    if SourceFact.PRESENT in content.facts:
        animals = animals if animals != NO_ANIMALS else None
    elif SourceFact.ABSENT in content.facts:
        animals = NO_ANIMALS
    stings = read.stings
    if content.stings:
        is_blamed = content.stings.is_physalia or bool(stings and stings.is_physalia)
        stings = Stings(content.stings.number, is_blamed, is_confirmed=True)
    elif stings and SourceFact.SURVEY in content.facts:
        stings = replace(stings, is_confirmed=True)
    return Counts(animals, content.condition or read.condition, stings)
