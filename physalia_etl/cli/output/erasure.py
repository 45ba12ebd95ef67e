"""What `forget` tells its user."""

from collections.abc import Iterable, Iterator

from physalia_etl.cli.output.display import out, plain, print_table
from physalia_etl.pipeline.forget import Erasure, Request
from physalia_etl.sources.registry import is_known_by_cells


def print_erasure(request: Request, found: Erasure, *, is_done: bool) -> None:
    if found.targets:
        print_table(
            ("Source", "Post", "Posted", "Outcome", "Pictures", "Answers"),
            [
                (t.source, t.source_id, t.posted_on, t.outcome, t.pictures, t.answers)
                for t in found.targets
            ],
        )
    elif found.authors:
        out.print("No stored post is known to be by that person.")
    else:
        out.print("That is already erased.")
    if found.page:
        _print_list("This may show a post, so it goes too; `evaluate` makes it anew:", [found.page])
    _print_traces(found)
    count = f"{len(found.targets):,} post{'' if len(found.targets) == 1 else 's'}"
    if is_done:
        out.print(f"\nErased {count}.")
        _print_list("No import or collection will store:", _kept_out(request, found))
    else:
        _print_list("It would keep out for good:", _kept_out(request, found))
        out.print(f"\nNothing was erased. Add --yes to erase {count}.")


def _kept_out(request: Request, found: Erasure) -> Iterator[str]:
    are_rows = [is_known_by_cells((target.source, target.source_id)) for target in found.targets]
    if not all(are_rows):
        yield "the posts above that have a shortcode or an id, from any file or source"
    if any(are_rows):
        yield "the table rows above, also with empty cells filled or one cell corrected"
    if request.with_author and found.targets:
        yield "posts that bear the id or a known handle of those posts' accounts"
    for author in found.authors:
        if author.may_be_account:
            yield f"posts on {author.source.title} that bear the handle or id {author.name}"
        yield f"table rows that have {author.name} under a person's heading"


def _print_traces(found: Erasure) -> None:
    traces = found.traces
    _print_list("Other posts that show the same pictures stay, with their copies:", found.reposts)
    _print_list("Other posts name that person in a caption or a credit, and stay:", traces.mentions)
    _print_list("Bundles that were or may have been trained on it; train anew:", traces.bundles)
    _print_list(
        "Backups and dumps that hold it, or may; make a new one and delete these:", traces.backups
    )
    _print_list("Files in the inbox that hold it; delete or edit them:", traces.inbox)
    _print_list(
        "These notes of the erasure could not be written, as their backups have moved or are "
        "read-only. After restoring one of those into an empty home, run `forget` again:",
        found.untold,
    )
    if traces.unnamed:
        out.print(
            f"\n{traces.unnamed:,} stored posts came without a handle. To reach the author's among "
            "them, give the author's id too, or one of their posts and --with-author."
        )


def _print_list(title: str, items: Iterable[object]) -> None:
    if lines := [f"  {plain(item)}" for item in items]:
        out.print(f"\n{title}")
        out.print("\n".join(lines), soft_wrap=True)
