"""The steps that bring posts and pictures in, and what they say of it."""

from collections.abc import Sequence

from physalia_etl.errors import OutageError, UserError
from physalia_etl.pipeline.collect.collection import CollectionResult
from physalia_etl.pipeline.collect.import_notes import import_notes
from physalia_etl.pipeline.collect.imports import import_inbox
from physalia_etl.pipeline.collect.live import COLLECTORS, collect_live
from physalia_etl.pipeline.collect.pictures import fetch_pictures
from physalia_etl.pipeline.collect.saving import ImportResult
from physalia_etl.service.night.run import Run
from physalia_etl.service.night.steps import Kind, SkippedError
from physalia_etl.store.collection.effort import DETAILS, Status
from physalia_etl.store.posts.unreadable import storable
from physalia_etl.words.phrases import say

FAULTS_SHOWN = 20


def read_inbox(run: Run) -> None:
    imported = import_inbox(run.store, run.progress)
    report_import(run, imported)
    troubles = {
        "inbox.corrected": len(imported.corrected),
        "inbox.gone": len(imported.gone),
        "inbox.like_erased": len(imported.like_erased),
        "inbox.unreadable": len(imported.refused + imported.bad_pictures),
        "inbox.left_out": sum(one.count for one in imported.left_out),
    }
    listed = ", ".join(say(key, n=count) for key, count in troubles.items() if count)
    read = say("inbox.read", n=imported.read, new=imported.new)
    if listed:
        run.tell(say("inbox.troubles", read=read, troubles=listed.capitalize()))
    else:
        run.tell(read if imported.read else say("inbox.empty"))


def report_import(run: Run, imported: ImportResult) -> None:
    """Name what was unreadable, corrected or left out, and count it towards the run."""
    run.imported.add(imported)
    faults = imported.refused + imported.bad_pictures
    for fault in faults[:FAULTS_SHOWN]:
        run.log(storable(say("run.unreadable", where=fault.where, cause=fault.cause)))
    if (more := len(faults) - FAULTS_SHOWN) > 0:
        run.log(say("run.more_unreadable", n=more))
    for note in import_notes(imported):
        run.log(storable(note))


def read_source(run: Run, name: str) -> None:
    """All of a source's tags are one step, so that one Clear in Airflow redoes them all."""
    title = COLLECTORS[name].source.title
    results = []
    for result in collect_live(run.store, [name]):
        if result.status == Status.NOT_SET_UP:
            raise SkippedError(say("collection.skipped", source=title, advice=result.message))
        run.log(f"{result.name}: {_words(result.status)} ({_counts(result)})")
        report_import(run, result.imported)
        results.append(result)
    run.tell(_state(title, results))
    if failed := [result for result in results if result.status.is_failure]:
        is_outage = all(result.status == Status.FAILED for result in failed)
        run.log(say("collection.source_failed", source=title))
        raise (OutageError if is_outage else UserError)(_messages(failed))


def download_pictures(run: Run) -> None:
    """`fetch = false` concerns imports. A live source's pictures are always downloaded."""
    settings = run.store.settings
    is_live = any(not collector.setup_step(settings) for collector in COLLECTORS.values())
    if not (settings.fetch or (run.kind == Kind.NIGHT and is_live)):
        return
    if (fetched := fetch_pictures(run.store, run.progress)).summary:
        why = say("run.see_links") if fetched.refused or fetched.failed else ""
        run.tell(say("run.pictures", counts=fetched.summary, why=why))


def _state(title: str, results: Sequence[CollectionResult]) -> str:
    """Such as "Instagram: 4 new posts. Complete: #a. Paused: #b, #c." and then the reasons."""
    tags: dict[Status, list[str]] = {}
    for result in results:
        tag = (
            say("collection.details")
            if result.tag == DETAILS
            else result.name.removeprefix(f"{title} ")
        )
        tags.setdefault(result.status, []).append(tag)
    states = [
        _words(status).capitalize() + (f": {', '.join(names)}." if len(tags) > 1 else ".")
        for status, names in tags.items()
    ]
    new = say("headline.new_posts", n=sum(result.imported.new for result in results))
    reasons = _messages([result for result in results if not result.status.is_failure])
    return " ".join([f"{title}: {new}.", *states, reasons]).strip()


def _messages(results: Sequence[CollectionResult]) -> str:
    """A message that several tags share is given once."""
    kept: list[str] = []
    for result in results:
        if not any(result.message in message for message in kept):
            kept.append(result.message)
    return " ".join(filter(None, kept))


def _words(status: Status) -> str:
    return say(f"collection.{status}")


def _counts(result: CollectionResult) -> str:
    imported = result.imported
    posts = (
        f"posts {len(imported.post_ids):,}"
        if result.tag == DETAILS
        else say("collection.counts", n=imported.read, new=imported.new)
    )
    return say("collection.requests", posts=posts, n=result.requests)
