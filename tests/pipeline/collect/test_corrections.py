"""Tables that are corrected, or that disagree with another copy of the post."""

import json
import shutil
from dataclasses import replace
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physalia_etl.evidence import Answer, Question
from physalia_etl.pipeline.collect.import_notes import import_notes
from physalia_etl.pipeline.collect.imports import import_inbox, import_paths, preview
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.process import process
from scripts.sample import write_post
from tests.driving import answer, outcomes, rows, snapshot
from tests.servers.media import picture
from tests.sources.exports import observation, save_lines

HEADER = "relato;data;cidade;UF;autor;rótulo"
FIRST = "Uma na areia;15/01/2024;Ubatuba;SP;ana;sim"
SECOND = "Duas na água;20/02/2024;Matinhos;PR;rui;sim"
THIRD = "Várias nas pedras;25/03/2024;Recife;PE;bia;sim"
RECORDS = "SELECT event_date::text, municipality FROM occurrence ORDER BY 1, 2"
IDS = "SELECT occurrence_id FROM occurrence ORDER BY 1"


def run(store, file, *lines, header=HEADER, **options):
    file.parent.mkdir(exist_ok=True)
    file.write_text("\n".join([header, *lines]) + "\n")
    result = import_paths(store, [file], **options)
    process(store)
    return result


def reasons(store):
    return sorted(outcomes(store).values())


def judge(store, file, label="ACEITA", place="Recife", day="15/01/2024", caption="Olha ela"):
    header = "shortcode;data;local;legenda;rótulo"
    run(store, file, f"Cabc123;{day};{place};{caption};{label}", header=header)
    return outcomes(store)["Cabc123"]


def test_a_corrected_row_keeps_its_id_and_answers_and_is_listed(store, tmp_path):
    sheet = tmp_path / "posts.csv"
    run(store, sheet, FIRST, SECOND)
    ids, names = rows(store, IDS), list(outcomes(store))
    answer(store, names[0])
    corrected = SECOND.replace("20/02", "21/02").replace("Matinhos", "Guaratuba")
    result = run(store, sheet, FIRST, corrected)
    assert (result.new, result.corrected) == (0, ["posts.csv, row 3"])
    assert rows(store, RECORDS) == [("2024-01-15", "Ubatuba"), ("2024-02-21", "Guaratuba")]
    assert rows(store, IDS) == ids
    assert rows(store, "SELECT count(*) FROM answer WHERE NOT is_imported") == [(1,)]
    before = snapshot(store)
    assert run(store, sheet, FIRST, corrected).corrected == []
    assert snapshot(store) == before


def test_a_file_is_the_same_however_its_path_is_spelt(store, tmp_path, monkeypatch):
    assert judge(store, tmp_path / "posts.csv", "REJEITADA") == "rejected reviewed"
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other")
    assert judge(store, Path("../posts.csv")) == "accepted criteria_met"
    import_paths(store, [tmp_path])
    assert rows(store, "SELECT name FROM dataset") == [("sheet-1",)]


def test_an_inbox_file_stays_the_same_when_the_data_home_moves(store, tmp_path):
    (store.settings.inbox / "log.csv").write_text(f"{HEADER}\n{FIRST}\n{SECOND}\n")
    import_inbox(store)
    shutil.copytree(store.settings.home, tmp_path / "moved")
    moved = type(store)(
        store.settings.model_copy(update={"home": tmp_path / "moved"}), store.engine, store.photos
    )
    (moved.settings.inbox / "log.csv").write_text(
        f"{HEADER}\n{FIRST}\n{SECOND.replace('20/', '21/')}"
    )
    assert import_inbox(moved).corrected == ["log.csv, row 3"]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({"label": "REJEITADA"}, {}, "review uncertain"),
        ({}, {"place": "Maceió"}, "review place_conflict"),
        ({}, {"place": "Bahia"}, "review place_conflict"),
        ({}, {"place": "Praia de Boa Viagem, Recife"}, "accepted criteria_met"),
        ({}, {"place": ""}, "accepted criteria_met"),
        ({}, {"day": "15/02/2024"}, "review no_date"),
        ({}, {"day": "15/01/2024 15:00"}, "accepted criteria_met"),
        ({"caption": "Vi hoje"}, {"caption": "Vi no dia 5 de janeiro"}, "review no_date"),
        (
            {"place": "", "caption": "Na praia em Guaratuba"},
            {"place": "", "caption": "Na praia em Ubatuba"},
            "review place_conflict",
        ),
    ],
)
def test_two_files_disagree_where_one_file_corrects(store, tmp_path, one, other, expected):
    judge(store, tmp_path / "a" / "posts.csv", **one)
    assert judge(store, tmp_path / "b" / "posts.csv", **other) == expected
    assert judge(store, tmp_path / "a" / "posts.csv", **other) in (
        "accepted criteria_met",
        "review vague_place",
        "rejected no_place",
    )


def test_one_datasets_point_does_not_hide_anothers_town(store, tmp_path):
    judge(store, tmp_path / "a.csv")
    run(store, tmp_path / "b.csv", "Cabc123;-23,4446;-45,0680", header="shortcode;lat;lon")
    assert reasons(store) == ["review place_conflict"]


def test_a_bare_day_is_that_day_though_the_caption_says_today(store, tmp_path):
    judge(store, tmp_path / "posts.csv", day="01/08/2024", caption="Vi hoje")
    assert rows(store, "SELECT event_date::text, event_date_end::text FROM occurrence") == [
        ("2024-08-01", "2024-08-01")
    ]


def test_next_weeks_log_is_new_and_loses_nothing(store, tmp_path):
    for week in (10, 17):
        days = [f"Na areia;{day}/01/2024;Recife;PE;posto;sim" for day in (week, week + 1)]
        assert run(store, tmp_path / "log.csv", *days).new == 2
    assert reasons(store) == ["accepted criteria_met"] * 4


def test_a_removed_row_goes_to_review_until_it_returns_or_is_confirmed(store, tmp_path):
    sheet = tmp_path / "posts.csv"
    run(store, sheet, FIRST, SECOND)
    ids = rows(store, IDS)
    assert len(run(store, sheet, FIRST).gone) == 1
    assert reasons(store) == ["accepted criteria_met", "review withdrawn"]
    run(store, sheet, SECOND, FIRST)
    assert rows(store, IDS) == ids
    answer(store, *run(store, sheet, FIRST).gone)
    process(store)
    assert rows(store, IDS) == ids


def test_a_row_that_is_refused_for_a_while_stays_the_same_record(store, tmp_path):
    sheet = tmp_path / "posts.csv"
    run(store, sheet, FIRST, SECOND)
    ids = rows(store, IDS)
    for day in ("fevereiro?", '"21', "21/02/2024"):
        assert run(store, sheet, FIRST, SECOND.replace("20/02/2024", day)).gone == []
        assert rows(store, IDS) == ids
    assert rows(store, RECORDS)[1] == ("2024-02-21", "Matinhos")


@pytest.mark.parametrize("is_known", [False, True])
def test_a_link_that_is_filled_in_later_keeps_the_record(store, tmp_path, is_known):
    sheet, header = tmp_path / "posts.csv", f"link;{HEADER}"
    run(store, sheet, f";{FIRST}", header=header)
    ids = rows(store, IDS)
    if is_known:
        write_post(tmp_path / "posts", "Cabc123", pictures=[])
        import_paths(store, [tmp_path / "posts"])
    run(store, sheet, f"https://www.instagram.com/p/Cabc123/;{FIRST}", header=header)
    assert (outcomes(store), rows(store, IDS)) == ({"Cabc123": "accepted criteria_met"}, ids)


def test_a_table_saved_under_a_new_name_in_its_dataset_is_corrected(store, tmp_path):
    run(store, tmp_path / "v1.csv", FIRST, SECOND, dataset="Museu")
    run(store, tmp_path / "v2.csv", FIRST, SECOND.replace("20/", "21/"), dataset="museu")
    assert rows(store, RECORDS) == [("2024-01-15", "Ubatuba"), ("2024-02-21", "Matinhos")]


def test_a_photo_is_known_by_its_bytes(store, tmp_path):
    def camera(name, seed):
        (tmp_path / name).mkdir(exist_ok=True)
        (tmp_path / name / "IMG_0001.jpg").write_bytes(picture(seed))
        (tmp_path / name / "a.csv").write_text("data;cidade;foto\n15/01/2024;Recife;IMG_0001.jpg\n")
        return import_paths(store, [tmp_path / name]).new

    assert [camera("ana", 1), camera("rui", 2), camera("copy", 1)] == [1, 1, 0]
    held = "SELECT sha256 FROM post_picture ORDER BY post_id"
    before = rows(store, held)
    (tmp_path / "rui" / "IMG_0001.jpg").unlink()
    import_paths(store, [tmp_path / "rui"])
    assert rows(store, held) == before
    camera("rui", 3)
    assert len(rows(store, held)) == 2
    assert not store.photos.path(before[1][0]).exists()


def test_an_erased_row_stays_out_when_it_is_labelled_or_filled(store, tmp_path):
    sheet, twin = tmp_path / "posts.csv", FIRST.replace("ana", "rui")
    run(store, sheet, FIRST.removesuffix("sim"), twin)
    (name,) = [name for name, outcome in outcomes(store).items() if "accepted" not in outcome]
    forget(store, Request([name]))
    result = run(store, sheet, f"{FIRST};sol", f"{twin};sol", header=f"{HEADER};tempo")
    assert (result.erased, result.known, result.new) == (1, 1, 0)
    assert preview(store.settings, [sheet]).erased == 1


@pytest.mark.parametrize("at", range(3))
def test_an_erased_row_stays_out_when_it_is_corrected(store, tmp_path, at):
    sheet, lines = tmp_path / "posts.csv", [FIRST, SECOND, THIRD]
    run(store, sheet, *lines)
    caption = lines[at].partition(";")[0]
    forget(store, Request(*rows(store, "SELECT source_id FROM post WHERE caption = :c", c=caption)))
    lines.insert(0, "Outra;01/01/2024;Natal;RN;eva;sim")
    assert run(store, sheet, *lines).erased == 1
    for old, new in [("/2024", "/2023"), (caption, "Corrigida"), ("/2023", "/2022")]:
        lines[at + 1] = lines[at + 1].replace(old, new)
        result = run(store, sheet, *lines)
        assert (result.new, result.erased) == (0, 1)
    next_day = lines[at + 1].replace("/2022", "/2021")
    result = run(store, sheet, *reversed(lines), next_day)
    assert (result.new, result.erased) == (1, 1)
    assert rows(store, "SELECT count(*) FROM post") == [(4,)]


def test_a_row_that_replaces_a_deleted_erased_one_later_is_new(store, tmp_path):
    sheet = tmp_path / "posts.csv"
    run(store, sheet, FIRST, SECOND)
    forget(store, Request(*rows(store, "SELECT source_id FROM post WHERE caption ~ 'Duas'")))
    run(store, sheet, FIRST)
    assert run(store, sheet, FIRST, SECOND.replace("20/", "21/")).new == 1


def erased_log(store, sheet, last):
    header, first = "data;praia;cidade;quantidade", "14/01/2024;Caiobá;Matinhos;3"
    run(store, sheet, first, "15/01/2024;Caiobá;Matinhos;5", header=header)
    forget(store, Request(*rows(store, "SELECT source_id FROM post ORDER BY id DESC LIMIT 1")))
    return lambda **options: run(store, sheet, first, last, header=header, **options)


def test_another_day_and_count_in_an_erased_rows_place_is_new(store, tmp_path):
    result = erased_log(store, tmp_path / "log.csv", "16/01/2024;Caiobá;Matinhos;8")()
    assert (result.new, result.erased) == (1, 0)


@pytest.mark.parametrize("last", ["16/01/2024;Caiobá;Matinhos;5", "15/01/2024;Brava;Matinhos;8"])
def test_a_row_that_may_correct_an_erased_one_is_named_until_it_is_let_in(store, tmp_path, last):
    again = erased_log(store, tmp_path / "log.csv", last)
    for _ in range(2):
        result = again()
        assert (result.new, result.like_erased) == (0, ["log.csv, row 3"])
        assert "--new-rows" in "".join(import_notes(result))
    assert again(are_new=True).new == 1
    result = again()
    assert (result.known, result.like_erased) == (2, [])


def test_the_erased_row_itself_cannot_be_let_in(store, tmp_path):
    result = erased_log(store, tmp_path / "log.csv", "15/01/2024;Caiobá;Matinhos;5")(are_new=True)
    assert (result.new, result.erased, result.like_erased) == (0, 1, [])


@pytest.mark.parametrize("heading", ["Nº", "#", "item"])
def test_numbering_the_rows_anew_changes_none_of_them(store, tmp_path, heading):
    def numbered(*lines):
        lines = [f"{number};{line}" for number, line in enumerate(lines, start=1)]
        result = run(store, tmp_path / "posts.csv", *lines, header=f"{heading};{HEADER}")
        return result.new, len(result.corrected), len(result.gone)

    assert numbered(SECOND, THIRD) == (2, 0, 0)
    assert numbered(FIRST, SECOND, THIRD) == (1, 0, 0)
    assert numbered(THIRD, SECOND, FIRST) == (0, 0, 0)
    assert numbered(SECOND, FIRST) == (0, 0, 1)
    assert numbered(SECOND, FIRST, FIRST) == (1, 0, 0)
    lines = [f"1;{SECOND}", f"3;{FIRST}"]
    result = run(store, tmp_path / "posts.csv", *lines, header=f"{heading};{HEADER}")
    assert (result.new, len(result.gone)) == (0, 1)


def test_a_table_saved_again_as_a_workbook_is_corrected(store, tmp_path):
    run(store, tmp_path / "posts.csv", FIRST, SECOND)
    ids, book = rows(store, IDS), openpyxl.Workbook()
    for line in (HEADER, FIRST, SECOND):
        book.active.append(line.split(";"))
    book.active["B2"], book.active["B3"] = date(2024, 1, 15), date(2024, 2, 21)
    book.save(tmp_path / "posts.xlsx")
    assert import_paths(store, [tmp_path / "posts.xlsx"]).datasets == {"sheet-1"}
    process(store)
    assert rows(store, RECORDS) == [("2024-01-15", "Ubatuba"), ("2024-02-21", "Matinhos")]
    assert rows(store, IDS) == ids


def test_one_shared_row_does_not_make_a_datasets_next_file_a_correction(store, tmp_path):
    for week in (10, 17):
        days = [f"Na areia;{day}/01/2024;Recife;PE;posto;sim" for day in (week, week + 1)]
        run(store, tmp_path / f"{week}.csv", FIRST, *days, dataset="posto")
    assert reasons(store) == ["accepted criteria_met"] * 5


def test_an_import_that_is_cut_short_is_completed_by_the_next(store, tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    sheet, fourth = tmp_path / "posts.csv", "Outra;01/01/2024;Natal;RN;eva;sim"
    run(store, sheet, FIRST, SECOND, THIRD)
    lines = [fourth, SECOND, THIRD.replace("25/", "26/")]
    lines.insert(1, FIRST.replace("Ubatuba;SP", "Santos;SP"))
    one_by_one = replace(store, settings=store.settings.model_copy(update={"batch_size": 1}))
    with pytest.raises(KeyboardInterrupt):
        run(one_by_one, sheet, *lines, progress=stop)
    assert len(run(store, sheet, *lines).corrected) == 2
    assert reasons(store) == ["accepted criteria_met"] * 4


def test_an_export_is_corrected_when_a_wrong_repeat_is_deleted(store, tmp_path):
    right, wrong = observation(), observation(observed_on="2024-01-11")
    for lines, expected in [([right, wrong], "review no_date"), ([right], "accepted criteria_met")]:
        result = import_paths(store, [save_lines(tmp_path / "a.jsonl", *lines)])
        process(store)
        assert (result.datasets, reasons(store)) == ({"export-1"}, [expected])


def test_a_label_outlasts_a_later_revision(store, tmp_path):
    header = "id,observed_on,latitude,longitude,quality_grade,scientific_name,updated_at,rótulo"
    row = "900001,2024-01-15,-23.45,-45.06,research,Physalia physalis,2024-0{}-01T00:00Z,{}"
    run(store, tmp_path / "a.csv", row.format(2, "REJEITADA"), header=header)
    run(store, tmp_path / "b.csv", row.format(3, ""), header=header)
    assert reasons(store) == ["rejected reviewed"]


def test_a_private_post_loses_its_words_and_pictures_at_once(store, tmp_path):
    write_post(tmp_path / "posts", "Cabc123", caption="Segredo")
    write_post(tmp_path / "posts", "Cabc456", caption="Outra", pictures=[])
    import_paths(store, [tmp_path / "posts"])
    rows(store, "ANALYZE")
    item = {"shortCode": "Cabc123", "caption": "Segredo", "owner": {"is_private": True}}
    (tmp_path / "later.json").write_text(json.dumps([item]))
    for path in ("later.json", "posts"):
        import_paths(store, [tmp_path / path])
        assert "Segredo" not in json.dumps(snapshot(store))
        assert rows(store, "SELECT attname FROM pg_stats WHERE pg_stats::text ~ 'Segredo'") == []
        assert list(store.photos.root.glob("*/*")) == []
    answer(store, "Cabc123", Answer(Question.REJECT, is_yes=False))
    process(store)
    assert outcomes(store)["Cabc123"] == "rejected private"


def test_a_partial_capture_is_counted_and_can_still_get_its_details(store, tmp_path):
    data = {"code": "Cabc123", "display_uri": "https://x.invalid/a.jpg", "_zs_partial": True}
    line = {"item_id": "1", "source_platform": "instagram.com", "data": data}
    (tmp_path / "grid.ndjson").write_text(json.dumps(line))
    assert import_paths(store, [tmp_path]).partial == 1
    assert rows(store, "SELECT has_details FROM post") == [(False,)]


def test_a_pseudonym_never_displaces_the_real_author(store, tmp_path):
    for number in range(20):
        write_post(tmp_path / "real", f"Post{number}", pictures=[], author="ana")
        write_post(tmp_path / "masked", f"Post{number}", pictures=[], author=f"{number:048x}")
    import_paths(store, [tmp_path])
    assert rows(store, "SELECT count(DISTINCT author_handle) FROM post") == [(1,)]


CELLS = [
    st.sampled_from(["Na areia", "Na água", "Nas pedras"]),
    st.sampled_from([f"{day}/01/2024" for day in (13, 14, 15)]),
    st.sampled_from(["Ubatuba", "Recife", "Maceió"]),
    st.sampled_from(["", "sol", "chuva"]),
    st.sampled_from(["sim", "sim", "não"]),
]
SHORT_HEADER = "relato;data;cidade;tempo;rótulo"
tables = st.lists(st.tuples(*CELLS), min_size=3, max_size=6, unique=True)


def empty(store):
    rows(store, "TRUNCATE post, origin, dataset CASCADE")


@settings(max_examples=10)
@given(tables)
def test_distinct_rows_never_share_a_post(store, tmp_path, table):
    empty(store)
    lines = [";".join(row) for row in table]
    assert run(store, tmp_path / "a.csv", *lines, lines[0], header=SHORT_HEADER).new == len(table)
    assert run(store, tmp_path / "b.csv", *lines[::-1], header=SHORT_HEADER).new == 0


@settings(max_examples=20)
@given(tables, st.data())
def test_corrections_end_with_the_records_of_the_last_version_alone(store, tmp_path, table, data):
    def records(version):
        run(store, tmp_path / "a.csv", *map(";".join, version), header=SHORT_HEADER)
        return rows(store, RECORDS)

    empty(store)
    table = [("Fixa", "01/01/2024", "Natal", "", "sim"), *table]
    found = records(table)
    for change in data.draw(st.lists(st.sampled_from("ccri"), min_size=1, max_size=3)):
        at = data.draw(st.integers(1, len(table) - 1))
        if change == "c":
            row = list(table[at])
            for column in data.draw(st.sets(st.integers(0, 4), max_size=2)):
                row[column] = data.draw(CELLS[column])
            table[at] = tuple(row)
        elif change == "r":
            del table[at]
        else:
            table.insert(at, data.draw(st.tuples(*CELLS)))
        found = records(table)
    empty(store)
    assert found == records(table)


def test_an_erased_row_of_a_wide_table_stays_out_when_its_day_is_corrected(store, tmp_path):
    header = ";".join(["data;praia;cidade;quantidade", *(f"posto {n}" for n in range(20))])
    first, erased = (f"{day}/01/2024;Caiobá;Matinhos" + f";{day}" * (21) for day in (14, 15))
    run(store, sheet := tmp_path / "log.csv", first, erased, header=header)
    forget(store, Request(*rows(store, "SELECT source_id FROM post ORDER BY id DESC LIMIT 1")))
    result = run(store, sheet, first, erased.replace("15/", "16/"), header=header)
    assert (result.new, result.erased) == (0, 1)
