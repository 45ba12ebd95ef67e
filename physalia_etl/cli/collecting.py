"""Commands that bring posts in and judge them."""

import os
import sys
from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from physalia_etl.errors import UserError

app = typer.Typer()
cookies_app = typer.Typer(name="cookies", help="The Instagram login that collection uses.")
imports_app = typer.Typer(name="imports")
app.add_typer(cookies_app)
app.add_typer(imports_app)


@app.command()
def run(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH|LINK]...", help="Files and folders to import, or links to single posts."
        ),
    ] = None,
    no_fetch: Annotated[
        bool, typer.Option("--no-fetch", help="Don't download pictures that records only link to.")
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Count the records and name the bad ones; store nothing."),
    ] = False,
    columns: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A column map for a table of your own."),
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="The dataset that these files belong to.")
    ] = None,
    new_rows: Annotated[
        bool, typer.Option("--new-rows", help="Let in new rows that look like an erased one.")
    ] = False,
) -> None:
    """Collect or import posts, and load the sightings.

    Without arguments it collects from the inbox and the sources that are set up.

    Example: physalia-etl run ~/Downloads/caravelaportuguesa
    """
    from physalia_etl.cli.output import runs
    from physalia_etl.pipeline.collect.links import linked_posts
    from physalia_etl.settings import load_settings
    from physalia_etl.words.phrases import say, set_language

    settings = load_settings()
    set_language(settings.language)
    # `Path.exists` would take an empty argument for the current folder.
    files = {text: Path(text) for text in arguments or () if os.path.exists(text)}  # noqa: PTH110
    paths = list(files.values())
    linked = linked_posts([text for text in arguments or () if text not in files])
    if linked and paths:
        raise UserError(say("run.links_or_files"))
    if not paths and (dry_run or columns or dataset or new_rows):
        raise UserError(say("run.needs_files"))
    if no_fetch:
        settings = settings.model_copy(update={"fetch": False})
    if linked:
        runs.run_links(settings, linked)
    elif not paths:
        runs.run_sources(settings)
    elif not (runs.preview if dry_run else runs.run_paths)(
        settings, paths, columns, dataset, new_rows
    ).read:
        raise UserError(say("run.no_post"))


class FirstStage(StrEnum):
    ENRICH = "enrich"
    FILTER = "filter"
    SCORE = "score"
    LOAD = "load"


@app.command()
def reprocess(
    since: Annotated[
        str | None, typer.Option(metavar="DATE", help="The first day, month or year: 2024-01-31.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="The last day, month or year.")
    ] = None,
    shortcode: Annotated[
        list[str] | None, typer.Option(help="A post's shortcode, id or link; may be repeated.")
    ] = None,
    hashtag: Annotated[
        list[str] | None, typer.Option(help="A hashtag in the caption; may be repeated.")
    ] = None,
    stage: Annotated[FirstStage, typer.Option(help="The stage to start from.")] = FirstStage.ENRICH,
) -> None:
    """Judge stored posts again.

    It takes those that fit every option given, or else all. People's answers and occurrence ids
    are kept.

    Example: physalia-etl reprocess --since 2025-01-01 --until 2025-01-31 --stage score
    """
    from physalia_etl.cli.output.display import out, print_table, progress_bars
    from physalia_etl.outcome import Stage
    from physalia_etl.pipeline.process import process, requeue
    from physalia_etl.publish.choices import first_and_last_day
    from physalia_etl.store.db.database import open_store
    from physalia_etl.store.posts.selection import PostSelection
    from physalia_etl.store.reports.summary import outcome_counts

    first, last = first_and_last_day(since, until)
    store = open_store()
    post_ids = requeue(
        store, PostSelection(first, last, shortcode or (), hashtag or ()), Stage(stage)
    )
    with store.engine.connect() as connection:
        before = outcome_counts(connection, post_ids)
    with progress_bars(store) as progress:
        process(store, progress)
    with store.engine.connect() as connection:
        after = outcome_counts(connection, post_ids)
    rows = [(*key, before.get(key, 0), after.get(key, 0)) for key in sorted(before | after)]
    print_table(("Outcome", "Reason", "Before", "After"), rows)
    out.print(f"\nPosts rerun from {stage}: {len(post_ids):,}")


@imports_app.callback(invoke_without_command=True)
def imports(context: typer.Context) -> None:
    """List the datasets that were imported, or take one out again.

    Example: physalia-etl imports
    """
    if context.invoked_subcommand is None:
        from physalia_etl.cli.output import datasets

        datasets.print_list()


@imports_app.command()
def undo(
    name: Annotated[str, typer.Argument(help="A dataset that `imports` lists.")],
    yes: Annotated[
        bool, typer.Option("--yes", help="Take it out. Without it, only preview.")
    ] = False,
) -> None:
    """Take a dataset out, as if it had never come. It can be imported again.

    Example: physalia-etl imports undo sheet-3 --yes
    """
    from physalia_etl.cli.output import datasets

    datasets.undo(name, is_confirmed=yes)


# Extra arguments are refused below, since the usual message would repeat a pasted header.
@cookies_app.command("import", context_settings={"allow_extra_args": True})
def import_cookies(
    context: typer.Context,
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="A cookies.txt or a JSON export; - reads standard input."
        ),
    ],
) -> None:
    """Keep your browser's Instagram cookies in a private file. A stopped collection resumes.

    Standard input may also hold a request's Cookie header. Instagram's terms forbid automated
    collection without its permission: read docs/collecting.md first.

    Example: physalia-etl cookies import ~/Downloads/cookies.txt
    """
    from physalia_etl.pipeline.collect.instagram.access import use_cookies
    from physalia_etl.settings import load_settings
    from physalia_etl.sources.instagram.cookies import MAX_EXPORT_BYTES, cookie_file, parse_cookies

    if context.args:
        raise UserError("Give one file, or - and paste the Cookie header.")
    if file == "-" and sys.stdin.isatty():
        typer.echo("Paste the Cookie header, then press Enter and Ctrl-D.", err=True)
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as export:
            cookies = parse_cookies(export.read(MAX_EXPORT_BYTES + 1))
    except OSError as error:
        # The argument is not repeated, since it may be the cookies themselves.
        raise UserError(
            f"Cannot read that file: {error.strerror}. Give an export's path, or - and paste."
        ) from None
    settings = load_settings()
    use_cookies(settings, cookies)
    typer.echo(f"Kept {len(cookies.values)} Instagram cookies in {cookie_file(settings.home)}.")
    typer.echo("The next run uses them, and shows whether Instagram accepts them.")
    if Path(file).is_file():
        typer.echo("Delete the export: whoever reads it can use your account.")


@cookies_app.command()
def remove() -> None:
    """Delete the kept cookies, which turns Instagram collection off."""
    from physalia_etl.settings import load_settings
    from physalia_etl.sources.instagram.cookies import cookie_file

    cookie_file(load_settings().home).unlink(missing_ok=True)
    typer.echo("No cookies are kept, so runs skip Instagram.")
