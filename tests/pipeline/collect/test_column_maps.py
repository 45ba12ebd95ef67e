"""A table is the same table under every column map, and its map is remembered."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physalia_etl.backup.create import make_backup
from physalia_etl.backup.restore import restore
from physalia_etl.pipeline.collect.imports import import_inbox, import_paths, preview
from physalia_etl.pipeline.datasets import undo
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.process import process
from physalia_etl.store.posts import earlier_digests
from tests.driving import answer, rows, snapshot
from tests.formats.test_merged_rows import KEPT

HEADER = "data;relato;onde;Obs.;ok;link"
LINES = [
    "01/02/2024 08:00;Uma de Ana Lima, com @rui;Ubatuba;Ana Lima;sim;",
    "02/01/2024 09:30;Duas na água;Matinhos;Rui Dias;sim;",
    "03/04/2024 10:00;Três nas pedras;Recife;Bia Reis;sim;https://www.instagram.com/p/Cabc123/",
]
RIGHT = '[columns]\nobserved_on="data"\ncaption="relato"\nlocation_city="onde"\nlabel="ok"\n'
MAPS = [
    None,
    RIGHT,
    f'{RIGHT}author_name="Obs."\nshortcode="link"',
    f'day_first=false\ntimezone="America/Manaus"\n{RIGHT.replace("observed_on", "posted_at")}',
    '[columns]\ncaption="onde"\nlocation_name="relato"',
]
IDS = "SELECT occurrence_id FROM post ORDER BY 1"
TOWNS = "SELECT municipality FROM occurrence ORDER BY 1"


def save(file, lines=LINES, header=HEADER):
    file.write_text("\n".join([header, *lines]) + "\n")
    return file


def run(store, file, toml=None):
    columns = store.settings.home / "map.toml"
    columns.write_text(toml or "")
    return import_paths(store, [file], columns if toml else None)


def as_in_release_0_3(store):
    rows(store, "UPDATE post_copy SET written_digest = NULL; DELETE FROM column_map")
    with store.engine.begin() as connection:
        earlier_digests.fill_in(connection)


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.sampled_from(MAPS), st.booleans()),
        min_size=2,
        max_size=4,
    )
)
def test_no_order_of_maps_and_copies_doubles_a_row(store, tmp_path, steps):
    rows(store, "TRUNCATE post, origin, dataset CASCADE")
    first = None
    for name, toml, is_upgraded in steps:
        result = run(store, save(tmp_path / f"{name}.csv"), toml)
        ids = rows(store, "SELECT occurrence_id, caption ~ 'Uma|Ubatuba' FROM post ORDER BY 1")
        assert (len(ids), result.gone, result.corrected) == (3, [], [])
        assert ids == (first := first or ids)
        if is_upgraded:
            as_in_release_0_3(store)


def test_the_inbox_reads_a_table_with_the_map_that_was_given_for_its_headings(store, tmp_path):
    file = save(store.settings.inbox / "log.csv")
    import_inbox(store)
    ids = rows(store, IDS)
    answer(store, "Cabc123")
    run(store, save(tmp_path / "log.csv"), RIGHT)
    assert import_inbox(store).known == 3
    assert import_inbox(store).read == 0
    assert rows(store, IDS) == ids
    assert rows(store, "SELECT count(*) FROM answer WHERE NOT is_imported") == [(1,)]
    undo(store, "sheet-2")
    lines = [f"{line};" for line in LINES] + ["05/04/2024;Mais;Natal;Eva;sim;;7"]
    save(file, lines, f"{HEADER};quantidade")
    assert preview(store.settings, [file]).new == import_inbox(store).new == 1
    process(store)
    assert rows(store, TOWNS) == [("Matinhos",), ("Natal",), ("Recife",), ("Ubatuba",)]
    assert rows(store, "SELECT max(count_min) FROM occurrence") == [(7,)]


def test_a_row_is_corrected_while_its_map_is(store, tmp_path):
    run(store, save(tmp_path / "a.csv"))
    ids = rows(store, IDS)
    lines = [LINES[0], LINES[1].replace("Matinhos", "Guaratuba"), LINES[2]]
    assert run(store, save(tmp_path / "a.csv", lines), RIGHT).corrected == ["a.csv, row 3"]
    assert rows(store, IDS) == ids


@pytest.mark.parametrize(
    ("before", "header", "after"),
    [
        (None, f"{HEADER};tempo", RIGHT),
        (RIGHT, "visto em;legenda;praia;Obs.;rótulo;link;tempo", None),
        (RIGHT, "quando;legenda;lugar;nota;certo;fonte;tempo", '[columns]\ncaption="legenda"'),
    ],
)
def test_rows_stay_when_the_headings_change_with_the_map(store, tmp_path, before, header, after):
    lines = [line.partition("https")[0] for line in LINES]
    run(store, save(tmp_path / "a.csv", lines), before)
    ids = rows(store, IDS)
    result = run(store, save(tmp_path / "a.csv", [f"{one};sol" for one in lines], header), after)
    assert (result.known, result.corrected, rows(store, IDS)) == (3, [], ids)


@pytest.mark.parametrize("is_from_0_3", [False, True])
@pytest.mark.parametrize("name", ["a.csv", "copy.csv"])
def test_an_erased_row_stays_out_under_another_map(store, tmp_path, name, is_from_0_3):
    run(store, save(tmp_path / "a.csv"), MAPS[2])
    if is_from_0_3:
        rows(store, "UPDATE post_copy SET written_digest = NULL")
    forget(store, Request(*rows(store, "SELECT source_id FROM post WHERE caption ~ 'Duas'")))
    if is_from_0_3:
        as_in_release_0_3(store)
    for _ in range(2):
        result = run(store, save(tmp_path / name), None if is_from_0_3 else MAPS[4])
        assert (result.new, result.erased) == (0, 1)


def test_rows_of_release_0_2_keep_their_ids_under_a_map(store, tmp_path):
    restore(store.settings, KEPT / "backup.zip")
    ids = set(rows(store, IDS))
    header, *lines = (KEPT / "rows.csv").read_text().splitlines()
    _, caption, day, *_ = header.split(";")
    toml = f'[columns]\nlocation_name="{caption}"\nobserved_on="{day}"'
    result = run(store, save(tmp_path / "rows.csv", lines, header), toml)
    assert (result.new, result.known, result.erased) == (3, 5, 1)
    assert ids < set(rows(store, IDS))
    assert rows(store, "SELECT source_id FROM post WHERE source = 'instagram'") == [("Cabc123",)]


def test_a_map_makes_a_darwin_core_table_the_users_own_but_never_a_later_download(store, tmp_path):
    header = "occurrenceID;scientificName;eventDate;municipality"
    table = save(tmp_path / "a.csv", ["BR:UFPR:1;Physalia physalis;2024-01-15;Recife"], header)
    run(store, table)
    ids = rows(store, IDS)
    run(store, table, '[columns]\nobserved_on="eventDate"\nlocation_city="municipality"')
    assert (rows(store, IDS), rows(store, "SELECT source FROM post")) == (ids, [("sheet",)])
    run(store, save(tmp_path / "b.csv", ["2;Physalia;2024-02-16;Natal;77"], f"{header};gbifID"))
    assert rows(store, "SELECT source FROM post WHERE source_id = 'gbif:77'") == [("darwin_core",)]


def test_each_file_keeps_the_map_that_was_given_for_it(store, tmp_path):
    days = "SELECT observed_on::text FROM post ORDER BY id"
    first = save(store.settings.inbox / "a.csv", LINES[:1])
    run(store, first, RIGHT)
    run(store, save(tmp_path / "b.csv", LINES[1:2]), f"day_first=false\n{RIGHT}")
    save(store.settings.inbox / "c.csv", LINES[2:])
    import_inbox(store)
    assert rows(store, days) == [("2024-02-01",), ("2024-02-01",), ("2024-03-04",)]


def test_a_remembered_map_reads_its_table_without_a_column_that_went(store, tmp_path):
    lines = [line.rpartition(";")[0] for line in LINES[:2]]
    run(store, save(tmp_path / "a.csv", LINES[:2]), f"day_first=false\n{MAPS[2]}")
    before = rows(store, query := "SELECT observed_on, caption, people FROM post ORDER BY id")
    run(store, save(tmp_path / "a.csv", lines, HEADER.removesuffix(";link")))
    assert rows(store, query) == before
    assert "Ana Lima" not in str(snapshot(store))


def test_undoing_an_import_forgets_its_map_though_a_row_was_erased(store, tmp_path):
    run(store, save(tmp_path / "a.csv"), RIGHT)
    forget(store, Request(*rows(store, "SELECT source_id FROM post WHERE caption ~ 'Duas'")))
    undo(store, "sheet-1")
    assert rows(store, "TABLE column_map") == []
    assert run(store, tmp_path / "a.csv").erased == 1


def test_a_backup_holds_the_maps(store, tmp_path):
    run(store, save(tmp_path / "a.csv"), RIGHT)
    make_backup(store, tmp_path / "backup.zip")
    undo(store, "sheet-1")
    restore(store.settings, tmp_path / "backup.zip", replace=True)
    assert run(store, tmp_path / "a.csv").tables[0].own_map.toml == RIGHT


def test_rows_that_have_one_word_in_different_columns_stay_themselves(store, tmp_path):
    header = "data;praia;cidade;quantidade;manhã;tarde"
    lines = ["14/01/2024;Caiobá;Matinhos;3;chuva;", "14/01/2024;Caiobá;Matinhos;3;;chuva"]
    held = "SELECT post_id, record FROM post_copy WHERE NOT is_gone ORDER BY 1"
    run(store, save(tmp_path / "a.csv", lines, header))
    before = rows(store, held)
    for order in (lines, lines[::-1]):
        result = run(store, save(tmp_path / "a.csv", order, header))
        assert (result.new, result.corrected, rows(store, held)) == (0, [], before)


def test_a_row_that_release_0_3_erased_cannot_be_let_in_under_another_map(store, tmp_path):
    run(store, save(tmp_path / "a.csv"), RIGHT)
    rows(store, "UPDATE post_copy SET written_digest = NULL")
    forget(store, Request(*rows(store, "SELECT source_id FROM post WHERE caption ~ 'Duas'")))
    as_in_release_0_3(store)
    run(store, tmp_path / "a.csv", RIGHT.replace("location_city", "location_name"))
    assert run(store, tmp_path / "a.csv").like_erased == []
    result = import_paths(store, [tmp_path / "a.csv"], are_new=True)
    assert (result.new, result.erased) == (0, 1)


def test_a_restore_leaves_out_an_erased_row_that_it_holds_under_another_id(store, tmp_path):
    run(store, save(tmp_path / "a.csv"), RIGHT)
    make_backup(store, tmp_path / "backup.zip")
    run(store, tmp_path / "a.csv", MAPS[2])
    forget(store, Request(["Cabc123"]))
    done = restore(store.settings, tmp_path / "backup.zip", replace=True)
    assert (done.posts, done.erased) == (2, 1)
