"""The group's first sheet, forms and Darwin Core, from the file to the outcome."""

import pytest

from physalia_etl.backup.restore import restore
from physalia_etl.cli.output.exports import archive_report
from physalia_etl.pipeline.collect.import_notes import import_notes
from physalia_etl.pipeline.collect.imports import import_inbox, import_paths, preview
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.models.labels import labelled_posts
from physalia_etl.pipeline.process import process
from physalia_etl.publish.darwin_core.archive import export_archive
from physalia_etl.publish.working_files import export_file
from physalia_etl.store.reports.occurrences import Selection
from tests.driving import outcomes, rows, snapshot
from tests.formats.test_merged_rows import KEPT
from tests.servers.media import picture
from tests.sources.test_darwin_core import RECORD, download
from tests.sources.test_forms import RESPONSE
from tests.tabular.saving import archive_files, save_csv, save_xlsx, save_zip

LABELS = {
    "AVISTAMENTO": "accepted criteria_met",
    "ACIDENTE": "rejected media",
    "DUVIDA": "review uncertain",
    "ALERTA": "rejected reviewed",
    "PORTUGAL": "rejected foreign",
    "REPOST": "duplicate repost",
    "NADA": "rejected media",
}
PLACE = {"LAT": -25.84, "LONG": -48.53, "LOC CITY": "Matinhos", "LOC NAME": "Praia de Caiobá"}


def first_sheet(path):
    records = [
        {"TIMESTAMP": f"2021-01-1{day}_14-05-00_UTC", **PLACE, "STATE": "PR", "CITY": "Matinhos"}
        | {"ROTULO": label, "URL INSTA": f"https://www.instagram.com/p/{label}", "TEXTO": label}
        for day, label in enumerate(LABELS)
    ]
    return save_xlsx(path, Sheet=[list(records[0]), *(list(one.values()) for one in records)])


def run(store, *paths):
    result = import_paths(store, paths)
    process(store)
    return result


def test_each_of_the_seven_labels_is_the_answer_that_it_means(store, tmp_path):
    run(store, first_sheet(tmp_path / "base.xlsx"))
    assert outcomes(store) == LABELS
    assert rows(store, "SELECT locality FROM occurrence") == [("Caiobá",)]
    examples = {
        one.source_id: (one.is_sighting(), one.media_class) for one in labelled_posts(store)
    }
    assert examples == {
        "AVISTAMENTO": (True, None),
        "ACIDENTE": (False, "ACCIDENT"),
        "ALERTA": (False, None),
        "NADA": (False, None),
    }


def test_others_records_are_occurrences_but_are_never_republished(store, tmp_path):
    absent = RECORD | {"occurrenceID": "BR:MUSEU:13", "occurrenceStatus": "ABSENT"}
    free = RECORD | {"license": "CC0_1_0"}
    archive = save_zip(tmp_path / "dwca.zip", archive_files([free, absent]))
    assert run(store, archive, download(tmp_path, license="CC0_1_0")).new == 2
    assert sorted(outcomes(store).values()) == ["accepted criteria_met", "rejected absent"]
    kept = rows(store, "SELECT source, licence, basis_of_record FROM occurrence")
    assert kept == [("darwin_core", "CC0", "PreservedSpecimen")]
    done = export_archive(store, tmp_path / "own.zip", Selection(sources=("darwin_core",)))
    assert (done.edition.records, done.left_out.published_elsewhere) == (0, 1)
    assert labelled_posts(store) == []


def test_a_darwin_core_table_is_published_once_its_user_calls_it_her_own(store, tmp_path):
    mine = RECORD | {"occurrenceID": "1", "eventDate": "2024-01-15", "license": ""}
    del mine["gbifID"]
    table = save_csv(tmp_path / "mine.csv", [mine, mine.values()])
    import_paths(store, [table, download(tmp_path)], dataset="meu campo")
    process(store)
    done = export_archive(store, path := tmp_path / "own.zip", Selection())
    assert done.edition.records == 0
    assert "add --own 'meu campo'." in "".join(archive_report(path, done, path))
    done = export_archive(store, path, Selection(), own=["Meu Campo"])
    assert (done.edition.records, done.left_out.published_elsewhere) == (1, 1)


def test_forget_names_the_inbox_table_that_holds_the_row(store):
    (table := store.settings.inbox / "log.csv").write_text("relato;data\nUma;15/01/2024\n")
    import_inbox(store)
    assert forget(store, Request(list(outcomes(store)))).traces.inbox == [table]


def test_pictures_in_a_zip_can_be_trained_on(store, tmp_path):
    files = {"a.csv": "legenda;foto;rótulo\nUma;a.jpg;sim\n", "fotos/a.jpg": picture(1)}
    (example,) = labelled_posts(store, [save_zip(tmp_path / "all.zip", files)])
    assert [file.read_bytes() for _, file in example.subject.pictures] == [picture(1)]


def test_an_export_comes_back_as_its_own_post_and_stays_out_once_erased(store, tmp_path):
    run(store, first_sheet(tmp_path / "base.xlsx"))
    (folder := tmp_path / "out").mkdir()
    export_archive(store, folder / "own.zip", Selection())
    export_file(store, "csv", folder / "own.csv", Selection())
    before = snapshot(store)
    result = run(store, folder)
    assert (result.new, result.known, result.refused) == (0, 2, [])
    assert snapshot(store) == before
    forget(store, Request(posts=("AVISTAMENTO",)))
    assert run(store, folder).erased == 2
    assert rows(store, "SELECT * FROM occurrence") == []


def test_a_response_waits_for_review_and_is_erased_by_its_sender(store):
    store.settings.inbox.mkdir(parents=True, exist_ok=True)
    form = save_csv(store.settings.inbox / "form.csv", [RESPONSE, RESPONSE.values()])
    notes = list(import_notes(preview(store.settings, [form]), with_columns=True))
    assert notes[0] == "form.csv is read as a form's responses:"
    assert "  observed_on: Quando você viu?" in notes
    assert import_inbox(store).new == 1
    process(store)
    assert list(outcomes(store).values()) == ["review no_picture"]
    before = snapshot(store)
    assert not any(word in str(before) for word in ("example.org", "Lima", "Aninha", "99999-"))
    assert run(store, form).known == 1 and snapshot(store) == before
    forget(store, Request(authors=("ana@example.org",)))
    assert (run(store, form).erased, outcomes(store)) == (1, {})


@pytest.mark.parametrize(
    ("headings", "cells"),
    [("Carimbo de data/hora", ""), ("occurrenceID;scientificName", "urn:X:{};Physalia")],
)
def test_rows_that_release_0_2_stored_as_a_sheets_do_not_double(store, tmp_path, headings, cells):
    restore(store.settings, KEPT / "backup.zip")
    ids = set(rows(store, "SELECT occurrence_id FROM post"))
    header, *lines = (KEPT / "rows.csv").read_text().splitlines()
    lines = [f"{line};{cells.format(number)}" for number, line in enumerate(lines[:-1])]
    (table := tmp_path / "rows.csv").write_text("\n".join([f"{header};{headings}", *lines]))
    result = import_paths(store, [table])
    assert result.tables[0].format in ("a form's responses", "Darwin Core")
    assert (result.new, result.known, result.erased) == (3, 4, 1)
    assert ids < set(rows(store, "SELECT occurrence_id FROM post"))


@pytest.mark.parametrize("heading", ["gbifid", "gbif_id"])
def test_a_download_with_retyped_headings_cannot_be_called_ones_own(store, tmp_path, heading):
    record = RECORD | {"license": ""}
    header = [heading if name == "gbifID" else name for name in record]
    import_paths(store, [save_csv(tmp_path / "a.csv", [header, record.values()])], dataset="a")
    process(store)
    done = export_archive(store, tmp_path / "own.zip", Selection(), own=["a"])
    assert (done.edition.records, done.left_out.published_elsewhere) == (0, 1)


def test_a_download_that_a_map_has_read_is_not_republished(store, tmp_path):
    (columns := tmp_path / "map.toml").write_text(
        '[columns]\nobserved_on="eventDate"\nlatitude="decimalLatitude"\n'
        'longitude="decimalLongitude"\ncount="individualCount"'
    )
    record = RECORD | {"individualCount": "2"}
    import_paths(store, [save_csv(tmp_path / "a.csv", [record, record.values()])], columns)
    process(store)
    done = export_archive(store, tmp_path / "own.zip", Selection())
    assert (done.edition.records, done.left_out.published_elsewhere) == (0, 1)
