"""The Darwin Core Archive, for GBIF and OBIS."""

import hashlib
import io
import zipfile
from collections import Counter
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path

from physalia_etl.errors import UserError
from physalia_etl.publish.darwin_core import eml
from physalia_etl.publish.darwin_core.checks import fault_of
from physalia_etl.publish.darwin_core.terms import TERMS, Rows, aphia_id
from physalia_etl.publish.licences import may_publish
from physalia_etl.settings import DatasetSettings
from physalia_etl.sources.registry import DARWIN_CORE, SHEET, SOURCES
from physalia_etl.sources.sheets.darwin_core import DOWNLOAD_HEADINGS
from physalia_etl.store.db.database import Store
from physalia_etl.store.disk import drafting
from physalia_etl.store.posts import copies, datasets
from physalia_etl.store.reports import archives, occurrences
from physalia_etl.store.reports.archives import Changes, Edition
from physalia_etl.store.reports.occurrences import Occurrence, Selection, Verification

TABLE = "occurrence.csv"
FAULTS_SHOWN = 10
_WRITE_BYTES = 1 << 20


@dataclass
class LeftOut:
    """The selected records that an archive does not hold, by cause.

    `maybe_own` counts, by dataset, the Darwin Core records that no download shows to be others'.
    """

    inaturalist: int = 0
    published_elsewhere: int = 0
    maybe_own: Counter[str] = field(default_factory=Counter)
    unreviewed: int = 0
    licence: int = 0


@dataclass(frozen=True, slots=True)
class Archive:
    """It is a draft if details are `missing`. `unmatched_taxa` have no WoRMS id."""

    edition: Edition
    changes: Changes | None
    left_out: LeftOut
    missing: list[str]
    unmatched_taxa: list[str]


@dataclass
class _Table:
    """The core table, and what is learnt while it is written."""

    dataset: DatasetSettings
    today: date
    survey_ids: set[str]
    downloaded_ids: set[str]
    digests: dict[str, int] = field(default_factory=dict)
    coverage: eml.Coverage = field(default_factory=eml.Coverage)
    left_out: LeftOut = field(default_factory=LeftOut)

    def publishable(
        self,
        records: Iterable[Occurrence],
        named_sources: tuple[str, ...],
        own_datasets: Collection[str],
        with_unreviewed: bool,
    ) -> Generator[Occurrence]:
        for given in records:
            is_own = given.source == DARWIN_CORE.name and given.dataset in own_datasets
            record = given._replace(source=SHEET.name) if is_own else given
            if record.occurrence_id in self.downloaded_ids:
                self.left_out.published_elsewhere += 1
            elif SOURCES[record.source].is_published_elsewhere:
                self.left_out.maybe_own[record.dataset or ""] += 1
            elif SOURCES[record.source].is_in_gbif and record.source not in named_sources:
                self.left_out.inaturalist += 1
            elif record.verification == Verification.MACHINE and not with_unreviewed:
                self.left_out.unreviewed += 1
            elif not may_publish(record, self.dataset.licence):
                self.left_out.licence += 1
            else:
                yield record

    def lines(self, records: Iterable[Occurrence]) -> Iterator[bytes]:
        """Raises UserError at the end if any record fails a check."""
        rows, faults = Rows(self.dataset), []
        yield f"{','.join(TERMS)}\n".encode()
        for record in records:
            if fault := fault_of(record, self.digests, self.today):
                faults.append(f"\n  {record.occurrence_id}: {fault}")
                continue
            is_survey = record.occurrence_id in self.survey_ids
            line = rows.line(record, is_survey=is_survey).encode()
            digest = hashlib.blake2b(line, digest_size=8).digest()
            self.digests[record.occurrence_id] = int.from_bytes(digest, signed=True)
            self.coverage.add(record, is_survey=is_survey)
            yield line
        if faults:
            raise UserError(
                f"No archive was written. Records that fail its checks: {len(faults):,}"
                f"{''.join(faults[:FAULTS_SHOWN])}\n`physalia-etl explain ID` shows each one's "
                "post. Correct or reject it on the review page, and export again."
            )


def export_archive(
    store: Store,
    path: Path,
    selection: Selection,
    *,
    include_unreviewed: bool = False,
    own: Collection[str] = (),
) -> Archive:
    """GBIF already has iNaturalist's records, so they go in only if `selection` names them.

    Anyone may write Darwin Core, so such records go in only from the user's `own` datasets.
    """
    if selection.verification == Verification.MACHINE and not include_unreviewed:
        raise UserError("An archive holds only reviewed records. Add --include-unreviewed.")
    dataset = store.settings.dataset
    with (
        store.engine.begin() as connection,
        drafting(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        downloaded = copies.occurrences_with_columns(
            connection, (DARWIN_CORE.name, SHEET.name), DOWNLOAD_HEADINGS
        )
        table = _Table(
            dataset, datetime.now(UTC).date(), occurrences.survey_ids(connection), downloaded
        )
        records = table.publishable(
            occurrences.stream(connection, selection),
            named_sources=selection.sources,
            own_datasets={datasets.named(connection, name).name for name in own},
            with_unreviewed=include_unreviewed,
        )
        entry = zipfile.ZipInfo(TABLE, table.today.timetuple()[:6])
        entry.compress_type = zipfile.ZIP_DEFLATED
        with closing(records), io.BufferedWriter(archive.open(entry, "w"), _WRITE_BYTES) as file:
            file.writelines(table.lines(records))
        key = _selection_key(selection, include_unreviewed)
        edition, changes = archives.record(connection, key, table.digests, table.today)
        archive.writestr("meta.xml", eml.meta_xml(TABLE, TERMS))
        archive.writestr("eml.xml", eml.eml_xml(dataset, edition, table.coverage))
    unmatched = sorted(name for name in table.coverage.taxa if not aphia_id(dataset, name))
    return Archive(edition, changes, table.left_out, eml.missing_details(dataset), unmatched)


def _selection_key(selection: Selection, include_unreviewed: bool) -> str:
    """The same for the same options in any order, and empty for none."""
    options = selection.values | {"include_unreviewed": include_unreviewed}
    given = sorted(
        f"{name}={sorted(set(value)) if isinstance(value, list) else value}"
        for name, value in options.items()
        if value
    )
    return hashlib.blake2b(ascii(given).encode(), digest_size=8).hexdigest() if given else ""
