"""What the terms of a Darwin Core record add to its row's post."""

import re
from collections.abc import Mapping
from dataclasses import replace

from physalia_etl.post import Content, Identity, Post, SourceFact
from physalia_etl.sources.contacts import replace_contacts
from physalia_etl.sources.inaturalist import rules
from physalia_etl.sources.inaturalist.records import number_in_link
from physalia_etl.sources.registry import DARWIN_CORE, INATURALIST, is_known_by_cells
from physalia_etl.sources.sheets.column_map import Bound, MappedRow
from physalia_etl.tabular.cells import fold, parse_text
from physalia_etl.tabular.dates import period_of
from physalia_etl.tabular.table import Row
from physalia_etl.taxon import read_taxon

MAX_ID_CHARS = 300
GBIF_PREFIX = "gbif:"
# Only GBIF's and OBIS's tables have these.
DOWNLOAD_HEADINGS = ("gbifID", "datasetKey", "dataset_id")

_UUID = re.compile(r"(?:urn:uuid:)?([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})", re.IGNORECASE)
# A link, a code such as BR:UFPR:12, or a long mix of letters and digits. Many datasets have a "12".
_GLOBAL_ID = re.compile(r"https?://(.+)|([^:]+:[^:]+:.+|(?=.*\d)(?=.*[a-z]).{16,})", re.IGNORECASE)
_BASES = {
    fold(name): name
    for name in (
        *("HumanObservation", "MachineObservation", "PreservedSpecimen", "LivingSpecimen"),
        *("FossilSpecimen", "MaterialSample", "MaterialCitation", "Occurrence"),
    )
}
_PUBLISHERS_CODES = ("occurrenceid", "institutioncode", "collectioncode", "catalognumber")
_DOUBT = re.compile(r"\?|\b(?:cf|aff|nr|inc)\b", re.IGNORECASE)
_UNVERIFIED = re.compile("predictedbymachine|unverified|unconfirmed|physaliaetl")


def is_of_another_taxon(row: Row, bound: Bound) -> bool:
    """An archive may hold a whole survey's species. A wider group, or no name, is not Physalia."""
    places = (row.table.places(run[0])[0] for run in bound["scientific_name"])
    names = (parse_text(row.cells[at]) for at in places if at < len(row.cells))
    taxon = read_taxon(next(filter(None, names), "")[:MAX_ID_CHARS])
    return taxon.is_other or (taxon.name is None and taxon.is_uncertain)


def named_record(row: MappedRow) -> Identity | None:
    """The publisher's id is the same in GBIF, OBIS and the archive, so it comes before theirs."""
    own = row.text("record_id") or ""
    if number := number_in_link(own):
        return INATURALIST.name, number
    if uuid := _UUID.fullmatch(own):
        return DARWIN_CORE.name, uuid[1].lower()
    if len(own) <= MAX_ID_CHARS and (found := _GLOBAL_ID.fullmatch(own)):
        return DARWIN_CORE.name, found[1] or found[2]
    if number := row.exact_id("gbif_id"):
        return DARWIN_CORE.name, f"{GBIF_PREFIX}{number}"
    uuid = _UUID.fullmatch(row.text("obis_id") or "")
    return (DARWIN_CORE.name, uuid[1].lower()) if uuid else None


def alias_of(source_id: str, content: Content, cells: Mapping[str, object]) -> Identity | None:
    """What GBIF, OBIS and the archive all say of a record: its publisher's codes, day and point."""
    terms = {fold(heading): text for heading, text in cells.items()}
    codes = [fold(str(terms.get(term) or "")) for term in _PUBLISHERS_CODES]
    tag, day = content.geotag, content.observed_on
    point = f"{tag.lat:.4f} {tag.lon:.4f}" if tag and tag.lat is not None else None
    is_published = any(codes) or not is_known_by_cells((DARWIN_CORE.name, source_id))
    return (DARWIN_CORE.name, f"{codes} {day} {point}") if is_published and day and point else None


def as_record(post: Post, row: MappedRow) -> Post:
    content, basis = post.content, row.text("basis_of_record")
    basis = basis and _BASES.get(fold(basis), basis)
    licence = content.licence and licence_code(content.licence)
    credit = row.text("credit") if licence != "CC0" else None
    content = replace(
        _with_real_days(content, row),
        licence=licence,
        attribution=credit and replace_contacts(credit),
        basis_of_record=basis,
        facts=_facts(post, row, basis),
    )
    if post.source != INATURALIST.name:
        return replace(post, content=content, alias=alias_of(post.source_id, content, post.raw))
    if (tag := content.geotag) and tag.lat is not None:
        tag = replace(tag, accuracy_m=tag.accuracy_m or rules.UNSTATED_ACCURACY_M, is_typed=False)
    observer = row.row.text("recordedBy") or row.row.text("rightsHolder")
    content = replace(content, geotag=tag, attribution=rules.credit(observer, licence))
    # GBIF holds the observation as it once was, so any revision from iNaturalist replaces it.
    return replace(post, content=content, format=INATURALIST.name)


def licence_code(written: str) -> str:
    """`CC_BY_NC_4_0` and the licence's link both as `CC-BY-NC`. Any other text stays as it is."""
    text = written.upper()
    if re.search(r"CC[ _-]?0|PUBLICDOMAIN/ZERO", text):
        return "CC0"
    code = re.search(r"(?:\bCC[ _-]|LICENSES/)(BY(?:[ _-](?:NC|SA|ND))*)", text)
    return "-".join(("CC", *re.findall("[A-Z]+", code[1]))) if code else written


def _with_real_days(content: Content, row: MappedRow) -> Content:
    """Older GBIF downloads write a month or a year as its first day, and leave `day` empty."""
    first = content.observed_on
    is_padded = row.has("day") and not row.text("day") and row.text("year")
    if not (first and first.day == 1 and is_padded) or content.observed_until:
        return content
    is_month = row.text("month") or first.month > 1
    period = period_of(str(first.year), str(first.month) if is_month else None)
    return replace(content, observed_until=period.until)


def _facts(post: Post, row: MappedRow, basis: str | None) -> frozenset[SourceFact]:
    facts = post.content.facts - {SourceFact.REPORTED}
    # OBIS, too, reads a count of zero as an absence.
    if re.fullmatch(r"0(?:\.0*)?", row.row.text("individualCount")):
        facts |= {SourceFact.ABSENT}
    if basis == "LivingSpecimen":
        facts |= {SourceFact.CAPTIVE}
    if (
        _DOUBT.search(row.text("qualifier") or "")
        or fold(row.text("is_present") or "") == "doubtful"
    ):
        facts |= {SourceFact.UNCERTAIN_TAXON}
    if facts or post.answers:
        return facts
    checks = f"{row.text('verification')} {row.row.text('identifiedBy')}"
    return frozenset(
        {SourceFact.REPORTED if _UNVERIFIED.search(fold(checks)) else SourceFact.CONFIRMED}
    )
