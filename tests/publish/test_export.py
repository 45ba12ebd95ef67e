"""Independent readers read each export back."""

import csv
import errno
import io
import json
import os
from dataclasses import replace
from datetime import date
from xml.etree import ElementTree

import pandas as pd
import pyogrio
import pytest
import shapely
from dwca.read import DwCAReader
from hypothesis import given, settings
from hypothesis import strategies as st
from pyobistools.validation.check_fields import check_fields
from pyobistools.validation.check_occurrence_core_and_extension import (
    check_occurrence_core_and_extension,
)

from benchmarks.population import ALL_ACCEPTED, populate
from physalia_etl.errors import UserError
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.places.distance import Point, distance_m
from physalia_etl.publish import working_files
from physalia_etl.publish.darwin_core.archive import export_archive
from physalia_etl.publish.darwin_core.terms import TERMS, Rows
from physalia_etl.publish.working_files import export_file
from physalia_etl.settings import DatasetSettings
from physalia_etl.store.reports.occurrences import Occurrence, Selection
from tests.driving import command, rows

EVERYTHING = Selection()
FORMULA = '=HYPERLINK("x"), Açaí'
DETAILS = DatasetSettings(
    title="Caravelas <do> Brasil & \x0bilhas",
    abstract="Avistamentos.",
    publisher="Universidade Inventada",
    contact_name="Maria da Inventada",
    contact_email="maria@example.org",
    citation="Inventada (2025).",
    licence="CC-BY",
    institution_code="UI",
)


def edit(store, number, change):
    where = "occurrence_id = (SELECT occurrence_id FROM post WHERE source_id = :name)"
    rows(store, f"UPDATE occurrence SET {change} WHERE {where}", name=f"Invented{number}")


def table(store, condition="true"):
    columns = (f"{name}::text" if "_id" in name else name for name in Occurrence._fields[:-1])
    query = f"""SELECT {", ".join(columns)}
        FROM occurrence WHERE {condition} ORDER BY event_date, occurrence.occurrence_id"""
    return [Occurrence(*row) for row in rows(store, query)]


def read_archive(path):
    with DwCAReader(str(path)) as archive:
        records = [{uri.rpartition("/")[2]: v for uri, v in row.data.items()} for row in archive]
        return records, archive.metadata


@pytest.fixture
def filled(store):
    """Twelve records, of which 0, 4 and 8 are reviewed."""
    populate(store, 12, ALL_ACCEPTED)
    edit(store, 0, f"locality = '{FORMULA}', municipality = 'São Sebastião', score = NULL")
    edit(store, 4, "event_date = '2023-01-01', event_date_end = '2023-01-31', state = 'AP'")
    return replace(store, settings=store.settings.model_copy(update={"dataset": DETAILS}))


@pytest.mark.parametrize("format", ["csv", "geojson", "gpkg"])
def test_gdal_reads_back_the_table_with_real_dates(filled, tmp_path, format, monkeypatch):
    monkeypatch.setattr(working_files, "ROWS_A_WRITE", 5)
    file = tmp_path / f"registros de março.{format}"
    dictionary = export_file(filled, format, file, EVERYTHING).dictionary

    meta, _, points, columns = pyogrio.raw.read(file)
    frame = pd.DataFrame(dict(zip(meta["fields"], (c.tolist() for c in columns), strict=True)))
    frame = frame.astype(object).where(frame.notna() & (frame != ""), None)
    guarded = {FORMULA: f"'{FORMULA}"} if format == "csv" else {}
    expected = [r._replace(locality=guarded.get(r.locality, r.locality)) for r in table(filled)]
    assert [Occurrence(**row) for row in frame.to_dict("records")] == expected
    assert list(meta["dtypes"][1:3]) == ["datetime64[D]"] * 2
    if format != "csv":
        assert meta["crs"] == "EPSG:4326"
        assert [(p.y, p.x) for p in shapely.from_wkb(points)] == [r[3:5] for r in expected]
    assert b"Invented" not in file.read_bytes()
    described = pd.read_csv(dictionary).dropna()
    assert tuple(described["name"]) == Occurrence._fields


def test_an_empty_selection_gives_files_that_open(filled, tmp_path):
    nothing = Selection(until=date(1999, 1, 1))
    for format in ("csv", "geojson", "gpkg"):
        export_file(filled, format, tmp_path / f"empty.{format}", nothing)
        assert pyogrio.read_info(tmp_path / f"empty.{format}")["features"] == 0
    export_archive(filled, tmp_path / "empty.zip", nothing)
    assert read_archive(tmp_path / "empty.zip")[0] == []


def test_the_command_filters(filled, tmp_path):
    file = tmp_path / "new folder" / "some.geojson"
    filters = ["--since", "2023-01-01", "--until", "2023-01-31", "--state", "ap, rs"]
    command("export", "GeoJSON", file, *filters, "--source", "instagram", "--verification", "human")
    found = [feature["properties"] for feature in json.loads(file.read_bytes())["features"]]
    assert [record["event_date_end"] for record in found] == ["2023-01-31"]
    assert "Use one of AP" in command("export", "csv", file, "--state", "XX", status=1).stderr


@pytest.mark.parametrize("format", ["csv", "geojson", "gpkg", "dwca"])
def test_a_failed_export_leaves_the_last_file_as_it_was(filled, tmp_path, format, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    file = tmp_path / f"out.{format}"
    file.write_text("the last export")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(UserError, match="No space left"):
        if format == "dwca":
            export_archive(filled, file, EVERYTHING)
        else:
            export_file(filled, format, file, EVERYTHING)
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "the last export")
    assert rows(filled, "TABLE archived_record") == []


def test_a_folder_and_a_geopackage_with_the_users_layers_are_not_replaced(filled, tmp_path):
    with pytest.raises(UserError, match="is a folder"):
        export_file(filled, "csv", tmp_path, EVERYTHING)
    file = tmp_path / "map.gpkg"
    for _ in range(2):
        export_file(filled, "gpkg", file, EVERYTHING)
    assert pyogrio.read_info(file)["features"] == 12
    meta, _, _, columns = pyogrio.raw.read(file)
    pyogrio.raw.write(file, None, columns, meta["fields"], layer="buoys")
    with pytest.raises(UserError, match="also holds buoys"):
        export_file(filled, "gpkg", file, EVERYTHING)


@pytest.mark.parametrize("unreviewed", [False, True])
def test_the_archive_equals_the_table_and_passes_obis_field_check(filled, tmp_path, unreviewed):
    export_archive(filled, tmp_path / "dwca.zip", EVERYTHING, include_unreviewed=unreviewed)

    records, _ = read_archive(tmp_path / "dwca.zip")
    expected = table(filled, "true" if unreviewed else "verification = 'ValidatedByHuman'")
    assert len(expected) == (12 if unreviewed else 3)
    for found, row in zip(records, expected, strict=True):
        days = found["eventDate"].split("/")
        assert (days[0], days[-1]) == (str(row.event_date), str(row.event_date_end))
        point = float(found["decimalLatitude"]), float(found["decimalLongitude"])
        step = float(found["coordinatePrecision"])
        assert point == pytest.approx((row.latitude, row.longitude), abs=step)
        assert 1 <= int(found["coordinateUncertaintyInMeters"]) / row.uncertainty_m < 1.2
        assert found["locality"] == (f"'{FORMULA}" if row.locality else "")
        terms = ("occurrenceID", "municipality", "identificationVerificationStatus")
        assert [found[t] for t in terms] == [row.occurrence_id, row.municipality, row.verification]
    (january,) = (found for found in records if "/" in found["eventDate"])
    terms = ("year", "month", "day", "stateProvince", "class")
    assert [january[term] for term in terms] == ["2023", "1", "", "Amapá", "Hydrozoa"]
    frame = pd.DataFrame(records)
    assert check_fields(frame, "error").empty
    assert check_occurrence_core_and_extension(frame).empty
    # Nobody counted the animals.
    uncounted = {"organismQuantity", "organismQuantityType"}
    assert set(check_fields(frame, "warning")["field"]) == uncounted
    assert "invented reviewer" not in str(records)


def test_only_type_and_license_are_dublin_cores_terms(filled, tmp_path):
    export_archive(filled, tmp_path / "dwca.zip", EVERYTHING)
    with DwCAReader(str(tmp_path / "dwca.zip")) as archive:
        record = archive.rows[0].data
    assert {uri: value for uri, value in record.items() if "rs.tdwg.org/dwc/terms/" not in uri} == {
        "http://purl.org/dc/terms/license": "http://creativecommons.org/licenses/by/4.0/legalcode",
        "http://purl.org/dc/elements/1.1/type": "Event",
    }


def test_the_metadata_has_the_users_details_in_gbifs_order(filled, tmp_path):
    assert export_archive(filled, tmp_path / "dwca.zip", EVERYTHING).missing == []
    _, eml = read_archive(tmp_path / "dwca.zip")
    assert [element.tag for element in eml.find("dataset")] == [
        *("alternateIdentifier", "title", "creator", "metadataProvider", "pubDate", "language"),
        *("abstract", "keywordSet", "additionalInfo", "intellectualRights", "coverage"),
        *("contact", "publisher", "methods"),
    ]
    assert eml.findtext("dataset/title") == "Caravelas <do> Brasil & ilhas"
    assert eml.findtext("dataset/contact/individualName/surName") == "Inventada"
    assert "/by/4.0" in eml.find("dataset/intellectualRights/para/ulink").get("url")
    assert eml.findtext(".//citation") == DETAILS.citation
    assert b"DRAFT" not in ElementTree.tostring(eml)


def test_the_protocol_and_the_methods_follow_the_records(filled, tmp_path):
    def described(selection):
        export_archive(filled, tmp_path / "dwca.zip", selection)
        records, eml = read_archive(tmp_path / "dwca.zip")
        methods = " ".join(eml.find("dataset/methods").itertext())
        return (
            {record["samplingProtocol"].split()[0] for record in records},
            {word for word in ("survey", "repost", "classifier") if word in methods},
        )

    assert described(EVERYTHING) == ({"Opportunistic"}, {"repost", "classifier"})
    file = tmp_path / "rondas.csv"
    file.write_text("data;praia;cidade;UF;nº de caravelas\n09/01/2024;Itamambuca;Ubatuba;SP;12\n")
    command("run", "--dataset", "rondas", file)
    assert described(Selection(datasets=("rondas",))) == ({"Survey:"}, {"survey"})


def test_without_details_it_is_a_draft_that_lists_them(filled, home, tmp_path):
    (home / "config.toml").write_text('[dataset]\ntitle = "Caravelas"\nlicence = ""')
    edit(filled, 8, "scientific_name = 'Physalia'")
    printed = command("export", "dwca", tmp_path / "dwca.zip").stdout
    for words in ("3 records", "9 records that nobody", "DRAFT", 'licence = ""', "Physalia has no"):
        assert words in printed
    assert "title =" not in printed
    records, eml = read_archive(tmp_path / "dwca.zip")
    assert eml.findtext("dataset/title") == "DRAFT: Caravelas"
    assert sorted(found["taxonRank"] for found in records) == ["genus", "species", "species"]


def test_each_version_keeps_its_ids_and_says_what_changed(filled, tmp_path):
    first = export_archive(filled, tmp_path / "1.zip", EVERYTHING)
    same = export_archive(filled, tmp_path / "2.zip", EVERYTHING)
    assert (first.changes, same.edition) == (None, first.edition)
    assert read_archive(tmp_path / "1.zip")[0] == read_archive(tmp_path / "2.zip")[0]

    edit(filled, 0, "uncertainty_m = 7")
    edit(filled, 1, "verification = 'ValidatedByHuman'")
    edit(filled, 4, "verification = 'PredictedByMachine'")
    forget(filled, Request(["Invented8"]))
    third = export_archive(filled, tmp_path / "3.zip", EVERYTHING)

    assert (third.changes.added, third.changes.changed, third.changes.removed) == (1, 1, 2)
    package_id = read_archive(tmp_path / "3.zip")[1].get("packageId")
    assert package_id == f"{first.edition.dataset_id}/v2"


def test_each_selection_has_versions_of_its_own(filled, tmp_path):
    def edition(*states, **options):
        chosen = Selection(states=states)
        return export_archive(filled, tmp_path / "dwca.zip", chosen, **options).edition

    first = [edition(), edition("AP", "RS"), edition(include_unreviewed=True)]
    assert [edition(), edition("RS", "AP"), edition(include_unreviewed=True)] == first
    assert len({one.dataset_id for one in first}) == 3
    edit(filled, 1, "uncertainty_m = 7")
    assert (edition().number, edition(include_unreviewed=True).number) == (1, 2)


def test_inaturalist_goes_in_only_by_name_and_no_licence_is_broken(filled, tmp_path):
    for number, licence in ((1, "'CC0'"), (2, "'CC-BY'"), (3, "NULL")):
        edit(filled, number, f"source = 'inaturalist', licence = {licence}")
    for number, licence in ((5, "'cc by 4.0'"), (6, "'CC-BY-NC'"), (7, "'CC-BY-SA'")):
        edit(filled, number, f"source = 'sheet', licence = {licence}")

    def exported(*sources):
        chosen = Selection(sources=sources)
        done = export_archive(filled, tmp_path / "dwca.zip", chosen, include_unreviewed=True)
        return done.edition.records, done.left_out.inaturalist, done.left_out.licence

    assert (exported(), exported("inaturalist")) == ((7, 3, 2), (1, 0, 2))
    assert export_file(filled, "csv", tmp_path / "all.csv", EVERYTHING).credited == 2


@pytest.mark.parametrize("format", ["csv", "geojson", "gpkg"])
def test_an_observer_is_credited_only_where_the_licence_requires_it(filled, tmp_path, format):
    rows(filled, "UPDATE post SET attribution = 'Observer of ' || source_id")
    for number, licence in ((1, "'CC0'"), (2, "'CC-BY'"), (3, "NULL")):
        edit(filled, number, f"source = 'inaturalist', licence = {licence}")
    export_file(filled, format, file := tmp_path / f"all.{format}", EVERYTHING)
    *_, (credits,) = pyogrio.raw.read(file, columns=["credit"])
    assert sorted(filter(None, credits)) == ["Observer of Invented2", "Observer of Invented3"]

    chosen = Selection(sources=("inaturalist", "instagram"))
    export_archive(filled, tmp_path / "dwca.zip", chosen, include_unreviewed=True)
    assert "Observer of" not in str([read_archive(tmp_path / "dwca.zip")[0], table(filled)])


def test_the_command_selects_datasets_by_their_whole_names(filled, tmp_path):
    rows(filled, "INSERT INTO dataset (name, kind) VALUES ('Guarda-vidas, Sul', 'named')")
    edit(filled, 5, "dataset = 'Guarda-vidas, Sul'")
    file = tmp_path / "some.csv"
    command("export", "csv", file, "--dataset", "guarda-vidas, sul")
    assert list(pd.read_csv(file)["dataset"]) == ["Guarda-vidas, Sul"]
    assert (
        "`physalia-etl imports`"
        in command("export", "csv", file, "--dataset", "x", status=1).stderr
    )


def test_records_that_fail_the_checks_are_named_and_stop_the_archive(filled, tmp_path):
    edit(filled, 0, "latitude = 0, longitude = 0")
    edit(filled, 1, "event_date = '2999-01-01', event_date_end = '2999-01-01'")
    edit(filled, 2, "scientific_name = 'Velella velella'")
    edit(filled, 3, "state = 'MG'")
    with pytest.raises(UserError, match="checks: 4") as raised:
        export_archive(filled, tmp_path / "dwca.zip", EVERYTHING, include_unreviewed=True)
    for words in ("(0.0, 0.0)", "2999", "Velella", "'MG'", table(filled, "state = 'MG'")[0][0]):
        assert words in str(raised.value)
    assert list(tmp_path.iterdir()) == []


def invented(**values):
    day = date(2024, 1, 1)
    record = Occurrence(*[None] * len(Occurrence._fields))._replace(
        occurrence_id="id", event_date=day, event_date_end=day, latitude=-23.5, longitude=-45.1
    )
    record = record._replace(uncertainty_m=900, state="SP", municipality="Ubatuba")
    return record._replace(scientific_name="Physalia", source="instagram")._replace(**values)


@settings(max_examples=100)
@given(st.floats(-34, 5), st.floats(-54, -28), st.integers(1, 60_000))
def test_a_point_has_the_decimals_of_its_radius_and_still_holds_the_place(lat, lon, radius_m):
    line = Rows(DETAILS).line(invented(latitude=lat, longitude=lon, uncertainty_m=radius_m))
    new_lat, new_lon, new_radius_m, step = line.split(",")[2:6]
    decimals = 5 - sum(radius_m >= least for least in (50, 500, 5_000))
    assert {len(cell.partition(".")[2]) for cell in (new_lat, new_lon, step)} == {decimals}
    moved_m = distance_m(Point(lat, lon), Point(float(new_lat), float(new_lon)))
    assert radius_m + moved_m - 1e-6 <= int(new_radius_m) <= 1.16 * radius_m + 1


@settings(max_examples=60)
@given(st.text(), st.text("=+-@\t\r\n\",' a1"))
def test_any_place_name_stays_one_cell_of_text(municipality, locality):
    line = Rows(DETAILS).line(invented(municipality=municipality, locality=locality))
    (cells,) = csv.reader(io.StringIO(line))
    assert (len(cells), len(line.splitlines())) == (len(TERMS), 1)
    assert not any(cell.startswith(("=", "+", "@")) for cell in cells)
