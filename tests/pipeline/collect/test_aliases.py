"""One record or message that arrives under two ids."""

from itertools import permutations

import pytest

from physalia_etl.pipeline.collect.imports import import_paths, preview
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.store.posts import earlier_digests
from tests.driving import rows
from tests.sources.test_darwin_core import UUID
from tests.sources.whatsapp.test_chat import chat
from tests.tabular.saving import archive_files, save_csv, save_zip

IDS = "SELECT occurrence_id FROM post ORDER BY 1"
PHOTO, TEXT = "08:12 - Ana: a.jpg (arquivo anexado)", "08:14 - Ana: Uma caravela"


def downloads(folder, own_id):
    """Two records of one day and point, and one of another museum."""
    records = [
        {"occurrenceID": own_id, "institutionCode": museum, "catalogNumber": number}
        | {"scientificName": "Physalia physalis", "eventDate": "1987-02-11"}
        | {"decimalLatitude": "-23.39", "decimalLongitude": "-44.97"}
        for museum, number in [("MZ", "1"), ("MZ", "2"), ("MN", "1")]
    ]
    gbif = [
        one | {"gbifID": f"7{n}", "eventDate": "1987-02-11T00:00:00"}
        for n, one in enumerate(records)
    ]
    obis = [
        one | {"id": f"{UUID[:-1]}{n}", "dataset_id": UUID, "decimalLatitude": "-23.390000001"}
        for n, one in enumerate(records)
    ]
    tables = [
        save_csv(folder / name, [table[0], *(one.values() for one in table)], ",")
        for name, table in {"gbif.csv": gbif, "obis.csv": obis[::-1]}.items()
    ]
    return [*tables, save_zip(folder / "dwca.zip", archive_files(records))]


@pytest.mark.parametrize("own_id", ["12", ""])
def test_gbif_obis_and_the_archive_give_one_post_in_any_order(store, tmp_path, own_id):
    files = downloads(tmp_path, own_id)
    for order in permutations(files if own_id else files[:2]):
        rows(store, "TRUNCATE post, origin, dataset CASCADE")
        assert import_paths(store, order[:1]).new == 3
        ids = rows(store, IDS)
        assert preview(store.settings, order).new == 0
        for _ in range(2):
            result = import_paths(store, order)
            assert (result.new, result.gone, rows(store, IDS)) == (0, [], ids)


def test_a_record_of_release_0_3_is_found_and_stays_erased_in_the_other_download(store, tmp_path):
    gbif, obis, _ = downloads(tmp_path, "12")
    import_paths(store, [gbif])
    rows(store, "UPDATE post_copy SET alias = NULL")
    with store.engine.begin() as connection:
        earlier_digests.fill_in(connection)
    forget(store, Request(["gbif:70"]))
    result = import_paths(store, [obis])
    assert (result.new, result.known, result.erased) == (0, 2, 1)


def test_two_records_of_one_service_stay_two(store, tmp_path):
    gbif, *_ = downloads(tmp_path, "")
    (later := tmp_path / "later.csv").write_text(gbif.read_text().replace(",7", ",8"))
    assert import_paths(store, [gbif, later]).new == 6


@pytest.mark.parametrize("order", ["ab", "ba", "abca", "cab", "acb"])
def test_a_caption_that_a_later_export_brings_doubles_nothing(store, tmp_path, order):
    exports = {
        "a": chat(tmp_path / "a", PHOTO, files=["a.jpg"]),
        "b": chat(tmp_path / "b", PHOTO, TEXT, files=["a.jpg"]),
        "c": chat(tmp_path / "c", "08:12 - Ana: <Mídia oculta>", TEXT),
    }
    import_paths(store, [exports[order[0]]])
    ids = rows(store, IDS)
    for name in order[1:]:
        import_paths(store, [exports[name]])
    assert rows(store, "SELECT caption FROM post") == [("Uma caravela",)]
    assert rows(store, IDS) == ids or "c" in order[:2]


@pytest.mark.parametrize("erased", [[PHOTO], [PHOTO, TEXT]])
def test_an_erased_photo_stays_out_with_or_without_its_caption(store, tmp_path, erased):
    import_paths(store, [chat(tmp_path / "a", *erased, files=["a.jpg"])])
    forget(store, Request(*rows(store, "SELECT source_id FROM post")))
    for lines in ([PHOTO], [PHOTO, TEXT]):
        assert import_paths(store, [chat(tmp_path / "a", *lines, files=["a.jpg"])]).erased == 1
    assert rows(store, IDS) == []
