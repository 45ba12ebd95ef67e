"""What a run changed, in plain words."""

import re
from collections.abc import Sequence
from dataclasses import astuple, dataclass

from physalia_etl.service.night.journal import Journal
from physalia_etl.service.night.steps import Kind
from physalia_etl.store.db.database import Store
from physalia_etl.store.reports import nights
from physalia_etl.store.reports.nights import Snapshot
from physalia_etl.words.phrases import PHRASES, say

# Airflow's limit.
MAX_NOTE_CHARACTERS = 1_000
# How a summary begins, in either language. It tells a summary from a person's own note.
_OPENINGS = tuple(f"**{phrase.partition(':')[0]}" for phrase in PHRASES["headline.this_run"])
_ABOVE_OWN_NOTE = "\n\n---\n\n"

_CODE_OR_MARKUP = re.compile(r"(`[^`]+`)|[`\\*\[\]<>&|~$]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True, slots=True)
class Changes:
    new_posts: int = 0
    new_records: int = 0
    changed_records: int = 0
    removed_records: int = 0
    sent_to_review: int = 0

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def take_snapshot(store: Store) -> Snapshot:
    with store.engine.connect() as connection:
        return nights.snapshot(connection)


def changes_between(store: Store, before: Snapshot, now: Snapshot) -> Changes:
    with store.engine.connect() as connection:
        new_posts = nights.posts_after(connection, before.last_post_id)
    kept = before.records.keys() & now.records.keys()
    return Changes(
        new_posts,
        new_records=len(now.records) - len(kept),
        changed_records=sum(before.records[key] != now.records[key] for key in kept),
        removed_records=len(before.records) - len(kept),
        sent_to_review=len(now.to_review - before.to_review),
    )


def headline(kind: Kind, changes: Changes, now: Snapshot) -> list[str]:
    """One sentence on this run, and one on the whole database."""
    is_rerun = kind == Kind.RERUN
    parts = [] if is_rerun else [say("headline.new_posts", n=changes.new_posts)]
    parts.append(say("headline.new_records", n=changes.new_records))
    rare = {
        "headline.changed": changes.changed_records,
        "headline.removed": changes.removed_records,
    }
    parts += [say(key, n=count) for key, count in rare.items() if count or is_rerun]
    parts.append(say("headline.sent", n=changes.sent_to_review))
    records = say("headline.records", n=len(now.records))
    return [
        say("headline.this_run", changes=", ".join(parts)),
        say("headline.in_all", records=records, n=len(now.to_review)),
    ]


def begin_counting(store: Store, journal: Journal) -> None:
    """Every task calls this, since a person may start a run again at any of them."""
    if not journal.has("start"):
        journal.write("start", take_snapshot(store))


def end_counting(kind: Kind, store: Store, journal: Journal) -> list[str]:
    """The headline. A run that is cleared later adds to its counts, but other runs do not."""
    now = take_snapshot(store)
    changes = journal.read("changes", Changes) or Changes()
    if start := journal.read("start", Snapshot):
        changes += changes_between(store, start, now)
        journal.write("changes", changes)
        journal.remove("start")
    return headline(kind, changes, now)


def paragraphs(headline: Sequence[str], journal: Journal, tasks: Sequence[str]) -> list[str]:
    """The summary in Markdown. The UI shows only the first line until it is clicked."""
    first, *others = map(_escaped, headline)
    failures = [
        f"**{say('headline.failed', task=names[0])}** {_escaped(cause)}"
        for cause, names in journal.failures().items()
        if names[0].split()[0] in tasks
    ]
    told = [f"- {_escaped(line)}" for task in tasks for line in journal.lines(task)]
    return [*failures, f"**{first}**", *others, *told]


def as_note(paragraphs: Sequence[str], old_note: str) -> str:
    """The paragraphs that fit in a run's note, above whatever a person wrote there."""
    own = old_note.partition(_ABOVE_OWN_NOTE)[2] if old_note.startswith(_OPENINGS) else old_note
    ending = own and _ABOVE_OWN_NOTE + own
    see_log = "\n\n" + say("headline.more")
    kept: list[str] = []
    for paragraph in paragraphs:
        fits = len("\n\n".join([*kept, paragraph]) + see_log + ending) <= MAX_NOTE_CHARACTERS
        if fits and (kept or paragraph.startswith(_OPENINGS)):
            kept.append(paragraph)
    more = see_log if len(kept) < len(paragraphs) else ""
    return "\n\n".join(kept) + more + ending if kept else own


def _escaped(line: str) -> str:
    """A file's name stays text. Commands between backticks stay code, where nothing is markup."""
    return _CODE_OR_MARKUP.sub(lambda found: found[1] or f"\\{found[0]}", line)
