"""The closing summary of a run."""

from collections.abc import Mapping

from physalia_etl.cli.display import out, print_table
from physalia_etl.pipeline.collect import Tally
from physalia_etl.store import summary
from physalia_etl.store.database import Store

_ALWAYS = ("duplicate", "foreign", "rejected", "to review", "accepted")


def print_funnel(store: Store, tally: Tally) -> None:
    with store.engine.connect() as connection:
        these = _grouped(summary.outcome_counts(connection, tally.post_ids))
        stored = _grouped(summary.outcome_counts(connection))
    rows: list[tuple[str, int, int | None]] = [
        ("read", tally.read, sum(stored.values())),
        ("new", tally.new, None),
    ]
    extras = {
        "known": tally.known,
        "partial, with no time or place": tally.partial,
        "left out, as erased": tally.erased,
        "refused": len(tally.refused),
    }
    rows += [(name, count, None) for name, count in extras.items() if count]
    rows += [(name, these.get(name, 0), count) for name, count in stored.items()]
    print_table(("Posts", "This run", "In all"), rows)
    if stored.get("set aside") or stored.get("pending"):
        out.print("\n`physalia-etl status` says what the pending and set-aside posts wait for.")


def _grouped(counts: Mapping[tuple[str, str], int]) -> dict[str, int]:
    grouped = dict.fromkeys(_ALWAYS, 0)
    for (outcome, reason), count in counts.items():
        name = "foreign" if reason == "foreign" else outcome.replace("_", " ")
        name = "to review" if outcome == "review" else name
        grouped[name] = grouped.get(name, 0) + count
    return grouped
