"""What `export` tells its user."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from physalia_etl.publish.darwin_core.archive import Archive
    from physalia_etl.publish.working_files import Exported


def file_report(path: Path, done: "Exported") -> Iterator[str]:
    yield f"Wrote {_records(done.records)} to {path}. {done.dictionary.name} describes the columns."
    if done.credited:
        yield (
            f"From iNaturalist, GBIF or OBIS, and not CC0: {_records(done.credited)}. Keep their "
            "`credit` when you pass them on. Those with no `licence` need their owner's consent."
        )


def archive_report(path: Path, done: "Archive", config: Path) -> Iterator[str]:
    edition, left_out = done.edition, done.left_out
    yield f"Wrote {_records(edition.records)} to {path}, as version {edition.number}."
    if changes := done.changes:
        yield (
            f"Since the archive of {changes.since.made_on} (version {changes.since.number}): "
            f"{changes.added:,} added, {changes.changed:,} changed, {changes.removed:,} removed."
        )
    causes = {
        "that nobody has reviewed; --include-unreviewed adds them": left_out.unreviewed,
        "from iNaturalist, which GBIF already has": left_out.inaturalist,
        "that others have published, in GBIF or OBIS": left_out.published_elsewhere,
        "whose own licence does not allow it": left_out.licence,
    }
    causes |= {
        "in Darwin Core, which others may have published; if they are yours, add "
        f"--own {shlex.quote(dataset)}": count
        for dataset, count in sorted(left_out.maybe_own.items())
    }
    yield from (f"Left out {_records(n)} {cause}." for cause, n in causes.items() if n)
    for name in done.unmatched_taxa:
        yield (
            f"{name} has no scientificNameID. Look up its AphiaID at marinespecies.org, and add "
            f'"{name}" = NUMBER under [dataset.aphia_ids] in {config}.'
        )
    if done.missing:
        yield f"\nIt is marked as a DRAFT. To publish it, fill these in, in {config}:\n\n[dataset]"
        for name in done.missing:
            yield f'{name} = ""' + ("  # CC0, CC-BY or CC-BY-NC" if name == "licence" else "")


def _records(count: int) -> str:
    return f"{count:,} record{'' if count == 1 else 's'}"
