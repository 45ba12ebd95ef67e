"""The kinds of run, and what each prints."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from physalia_etl.cli.output.display import (
    err,
    out,
    plain,
    print_faults,
    print_table,
    progress_bars,
)
from physalia_etl.errors import UserError
from physalia_etl.outcome import Reason
from physalia_etl.pipeline.collect import imports
from physalia_etl.pipeline.collect.collection import CollectionResult
from physalia_etl.pipeline.collect.import_notes import import_notes
from physalia_etl.pipeline.collect.links import fetch_posts
from physalia_etl.pipeline.collect.saving import ImportResult
from physalia_etl.post import Identity
from physalia_etl.service.night.collecting import report_import
from physalia_etl.service.night.run import Run, follow_steps
from physalia_etl.service.night.steps import Kind
from physalia_etl.service.night.summary import changes_between, headline, take_snapshot
from physalia_etl.settings import Settings
from physalia_etl.store.db.database import Store, open_store
from physalia_etl.store.posts.selection import count_tagged
from physalia_etl.store.reports import summary
from physalia_etl.words.phrases import say


def preview(
    settings: Settings,
    paths: Sequence[Path],
    columns: Path | None,
    dataset: str | None,
    are_new: bool = False,
) -> ImportResult:
    imported = imports.preview(settings, paths, columns, dataset, are_new)
    print_faults(imported.refused + imported.bad_pictures)
    erased = say("run.dry_erased", n=str(imported.erased)) if imported.erased else ""
    out.print(
        say(
            "run.dry",
            new=str(imported.new),
            known=str(imported.known),
            erased=erased,
            refused=str(len(imported.refused)),
            total=str(imported.read + len(imported.refused)),
        )
    )
    for note in import_notes(imported, with_columns=True):
        out.print(plain(note), soft_wrap=True)
    return imported


def run_paths(
    settings: Settings,
    paths: Sequence[Path],
    columns: Path | None,
    dataset: str | None,
    are_new: bool = False,
) -> ImportResult:
    store = open_store(settings)
    with _running(Kind.IMPORT, store) as run:
        imported = imports.import_paths(
            store, paths, columns, run.progress, dataset=dataset, are_new=are_new
        )
        report_import(run, imported)
        causes = follow_steps(run)
    _print_result(store, imported)
    with store.engine.connect() as connection:
        total, tagged = count_tagged(connection, imported.post_ids, settings.instagram.hashtags)
    if total:
        out.print("\n" + say("run.tagged", tagged=tagged, total=total))
    _raise_any(causes)
    return imported


def run_links(settings: Settings, linked: Sequence[Identity]) -> None:
    """The posts that came are judged before one that did not is raised as an error."""
    store = open_store(settings.model_copy(update={"fetch": True}))
    with _running(Kind.IMPORT, store) as run:
        results = fetch_posts(store, linked)
        if any(result.imported.post_ids for result in results.values()):
            _raise_any(follow_steps(run))
    rows, faults = [], []
    for (_, source_id), result in results.items():
        with store.engine.connect() as connection:
            outcomes = summary.outcome_counts(connection, result.imported.post_ids)
        rows += [(f"{result.name} {source_id}", *outcome) for outcome in outcomes]
        if not outcomes:
            cause = _why_not_stored(result)
            faults.append(say("run.not_stored", source=result.name, post=source_id, cause=cause))
    if rows:
        print_table((say("explain.post"), say("column.outcome"), say("column.reason")), rows)
        out.print("\n" + say("run.see_explain"))
    if faults:
        raise UserError("\n".join(faults))


def _why_not_stored(result: CollectionResult) -> str:
    if result.imported.erased:
        return say("run.erased")
    return result.message or " ".join(fault.cause for fault in result.imported.refused)


def run_sources(settings: Settings) -> None:
    """A whole night. Whatever was collected is judged before a failure is raised as an error."""
    store = open_store(settings)
    before = take_snapshot(store)
    with _running(Kind.NIGHT, store) as run:
        causes = follow_steps(run)
    _print_result(store, run.imported)
    now = take_snapshot(store)
    out.print("", *headline(run.kind, changes_between(store, before, now), now), sep="\n")
    _raise_any(causes)


@contextmanager
def _running(kind: Kind, store: Store) -> Iterator[Run]:
    def show(line: str) -> None:
        err.print(plain(line))

    with progress_bars(store) as progress:
        yield Run(kind, store, progress, tell=show, log=show)


def _raise_any(causes: Sequence[str]) -> None:
    if causes:
        raise UserError("\n".join(causes))


def _print_result(store: Store, imported: ImportResult) -> None:
    print_funnel(store, imported)
    if names := ", ".join(sorted(imported.datasets)):
        out.print(plain("\n" + say("run.datasets", names=names)), soft_wrap=True)


_ALWAYS = ("duplicate", "foreign", "rejected", "review", "accepted")


def print_funnel(store: Store, imported: ImportResult) -> None:
    with store.engine.connect() as connection:
        these = _grouped(summary.outcome_counts(connection, imported.post_ids))
        stored = _grouped(summary.outcome_counts(connection))
    rows: list[tuple[str, int, int | None]] = [
        ("read", imported.read, sum(stored.values())),
        ("new", imported.new, None),
    ]
    extras = {
        "known": imported.known,
        "partial": imported.partial,
        "erased": imported.erased,
        "refused": len(imported.refused),
    }
    rows += [(name, count, None) for name, count in extras.items() if count]
    rows += [(name, these.get(name, 0), count) for name, count in stored.items()]
    header = (say("column.posts"), say("column.this_run"), say("column.in_all"))
    print_table(header, [(say(f"funnel.{name}"), *counts) for name, *counts in rows])
    if stored.get("set_aside") or stored.get("pending"):
        out.print("\n" + say("run.see_status"))


def _grouped(counts: Mapping[tuple[str, str], int]) -> dict[str, int]:
    grouped = dict.fromkeys(_ALWAYS, 0)
    for (outcome, reason), count in counts.items():
        name = reason if reason in (Reason.FOREIGN, Reason.ABSENT) else outcome
        grouped[name] = grouped.get(name, 0) + count
    return grouped
