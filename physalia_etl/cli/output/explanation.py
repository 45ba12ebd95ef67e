"""One post's evidence in words."""

from collections.abc import Iterator

from sqlalchemy import Connection

from physalia_etl.case import Case, StoredScore
from physalia_etl.evidence import Answer, Counts, DateRange, Geotag, MediaClass, Place, Question
from physalia_etl.store.db.database import Store
from physalia_etl.store.evidence import cases
from physalia_etl.store.models import bundles
from physalia_etl.store.posts import posts
from physalia_etl.store.reports import summary
from physalia_etl.words.catalogue import Words
from physalia_etl.words.phrases import current_language, say


def explanation(store: Store, connection: Connection, post_id: int) -> Iterator[tuple[str, str]]:
    (case,) = cases.read(connection, [post_id])
    content = posts.read_contents(connection, [post_id])[post_id]
    notes = summary.notes_on(connection, post_id)
    scored_with = case.stored_score and case.stored_score.model_version
    decision = case.decision(scored_with or bundles.active(connection, store.settings).id)
    is_current = (decision.outcome, decision.reason) == (notes.outcome, notes.reason)
    dated_by = _words().evidence(notes.date_evidence)
    posted = content.posted_at and f"{content.posted_at:%Y-%m-%d %H:%M} UTC"
    no_caption = say("explain.removed" if case.is_pruned else "explain.none")
    missing = (cause or say("download.waiting") for cause in notes.missing_pictures)
    rows = {
        "explain.post": f"{case.source} {case.source_id}",
        "explain.outcome": f"{notes.outcome}, {notes.reason}",
        "explain.rule": decision.rule if is_current else say("explain.changed"),
        "explain.occurrence": case.occurrence_id if notes.outcome == "accepted" else "",
        "explain.posted": posted or say("explain.unknown"),
        "explain.caption": case.caption or no_caption,
        "explain.comments": "\n".join(content.author_comments),
        "explain.language": notes.language,
        "explain.tag": _tag(content.geotag) if content.geotag else say("explain.none"),
        "explain.place": case.place and _place(case.place),
        "explain.date": dated_by and f"{_dates(case.dates)}\n{dated_by}",
        "explain.counts": _counts(case.counts),
        "explain.pictures": _pictures(store, case),
        "explain.missing_pictures": "\n".join(missing),
        "explain.originals": ", ".join(notes.originals),
        "explain.same_words": ", ".join(notes.earlier_reports),
        "explain.scores": _scores(case.stored_score),
        "explain.waiting": "\n".join(notes.queued),
    }
    yield from ((say(key), value) for key, value in rows.items() if value)
    for given in summary.answers_on(connection, post_id):
        answer = f"{say(f'asked.{given.value.question}')}: {_answer(connection, given.value)}"
        by = say("explain.by", name=given.reviewer)
        yield say("explain.answer"), f"{answer}\n{by}, {given.answered_at:%Y-%m-%d}"


def _words() -> Words:
    return Words(current_language())


def _answer(connection: Connection, answer: Answer) -> str:
    if answer.place:
        return _place(answer.place)
    if answer.named_place:
        return _tag(answer.named_place)
    if answer.counts:
        return _words().counts(answer.counts)
    if answer.question == Question.DATE:
        return _dates(answer.dates)
    originals = cases.read(connection, [answer.original_id]) if answer.original_id else []
    shows = answer.media_class and _media(answer.media_class)
    details = (shows, *(say("explain.of", post=case.source_id) for case in originals))
    return ", ".join(
        filter(None, (say("explain.yes" if answer.is_yes else "explain.no"), *details))
    )


def _media(media_class: MediaClass) -> str:
    return f"{media_class} ({say(f'media.{media_class}').lower()})"


def _tag(tag: Geotag) -> str:
    point = None if tag.lat is None else f"({tag.lat}, {tag.lon})"
    return " ".join(filter(None, (tag.name, tag.address and f"[{tag.address}]", point)))


def _place(place: Place) -> str:
    names = ", ".join(filter(None, (place.locality, place.municipality, place.state)))
    lines = [f"{place.spatial_class} ({say(f'place_kind.{place.kind}')}) {names}"]
    if place.uncertainty_m:
        lines.append(
            say("explain.radius", metres=place.uncertainty_m, lat=place.lat, lon=place.lon)
        )
    return "\n".join(filter(None, (*lines, _words().evidence(place.evidence))))


def _dates(dates: DateRange | None) -> str:
    if not dates:
        return say("explain.none")
    if dates.start == dates.end:
        return str(dates.start)
    return say("date.interval", start=dates.start, end=dates.end)


def _counts(counts: Counts) -> str:
    is_open = counts.stings and not counts.stings.is_confirmed
    note = "\n" + say("explain.open_stings") if is_open else ""
    return "" if counts == Counts() else _words().counts(counts) + note


def _pictures(store: Store, case: Case) -> str:
    if case.is_pruned and case.pictures:
        return say("explain.removed")
    lines = [
        f"{store.photos.path(sha256)}{'' if sha256 in case.own_pictures else say('explain.repost')}"
        for sha256 in case.pictures
        if sha256 not in case.spare_frames
    ]
    return "\n".join(lines) or say("explain.none")


def _scores(stored: StoredScore | None) -> str:
    if not stored:
        return say("explain.not_scored")
    score = stored.score
    parts = {
        "explain.caption_score": score.caption_score,
        "explain.picture_score": score.picture_score,
        "explain.fused_score": score.score,
    }
    numbers = ", ".join(
        f"{say(key)} {value:.3f}" for key, value in parts.items() if value is not None
    )
    shows = f", {_media(score.media_class)}" if score.media_class else ""
    by = say("explain.by", name=stored.model_version)
    waiting = say("explain.lacks_network") if score.lacks_network else ""
    return f"{say(f'explain.{score.verdict}')}{shows}: {numbers}\n{by}{waiting}"
