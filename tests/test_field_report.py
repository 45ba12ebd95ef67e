"""Tables of counts and stings, from their files to the views and the bulletin."""

import csv
import io
import zipfile
from datetime import date

import pyogrio
import pytest

from physalia_etl.evidence import Answer, Count, Counts, Question
from physalia_etl.pipeline.collect.imports import import_paths
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.process import apply_answers
from physalia_etl.publish.working_files import export_file
from physalia_etl.store.evidence import labels
from physalia_etl.store.reports.invariants import breaches
from physalia_etl.store.reports.occurrences import Selection
from tests.driving import answer, command, outcomes, rows, snapshot
from tests.publish.posts import judge
from tests.review.reviewing import ACCEPTED, Reviewer

HEADER = "dia;praia;cidade;UF;guarda-vidas;nº de caravelas;queimaduras;obs"
LOG = (
    "08/01/2024;Itamambuca;Ubatuba;SP;Ana;0;0;céu limpo",
    "09/01/2024;Itamambuca;Ubatuba;SP;Ana;1.200;37;mais que ontem",
    "10/01/2024;Itamambuca;Ubatuba;SP;Rui;10 a 20;;na areia",
    "11/01/2024;Itamambuca;Ubatuba;SP;Rui;0;4;",
    "12/01/2024;Itamambuca;Ubatuba;SP;Rui;;;sem ronda",
)
RECORDS = "SELECT extract(day FROM event_date), count_min, count_max FROM occurrence ORDER BY 1, 2"
SURVEYS = "SELECT extract(day FROM event_date), is_empty, count_min FROM survey ORDER BY 1, 3"
STINGS = "SELECT extract(day FROM event_date), stings, is_physalia FROM sting_report ORDER BY 1, 2"
ABSENT = "rejected absent"


@pytest.fixture
def run(store, tmp_path):
    def run(*lines, header=HEADER, **options):
        (file := tmp_path / "log.csv").write_text("\n".join([header, *lines]) + "\n")
        result = import_paths(store, [file], **options)
        judge(store)
        return result

    return run


def reasons(store):
    return sorted(outcomes(store).values())


def test_a_count_column_makes_surveys_and_an_empty_cell_is_no_zero(store, run):
    run(*LOG)
    assert rows(store, RECORDS) == [(9, 1200, 1200), (10, 10, 20)]
    assert rows(store, SURVEYS) == [(8, True, 0), (9, False, 1200), (10, False, 10), (11, True, 0)]
    assert rows(store, STINGS) == [(9, 37, False), (11, 4, False)]
    assert reasons(store) == [ACCEPTED, ACCEPTED, ABSENT, ABSENT, "rejected no_picture"]
    assert rows(store, "SELECT DISTINCT verification FROM occurrence") == [("ValidatedByHuman",)]
    before = snapshot(store)
    run(*LOG)
    assert snapshot(store) == before


def test_the_nightly_check_takes_a_count_for_a_person_who_saw_the_animal(store, run):
    run(*LOG[:2])
    ((zero,),) = rows(store, "SELECT source_id FROM post_outcome WHERE reason = 'absent'")
    answer(store, zero, Answer(Question.COUNT, counts=Counts(Count(3, 3))))
    judge(store)
    assert rows(store, RECORDS) == [(8, 3, 3), (9, 1200, 1200)]
    with store.engine.connect() as connection:
        assert breaches(connection) == []


def test_the_bulletin_tells_of_animals_stings_and_empty_searches(store, run):
    run(
        *LOG,
        "09/01/2024;Itamambuca;Ubatuba;SP;Bia;900;;",
        "16/01/2024;Itamambuca;Ubatuba;SP;Bia;0;;",
    )
    ana = Reviewer(store)
    page = ana.see("/bulletin", week=date(2024, 1, 8))
    shown = [page.select_one(f"#{name}").text for name in ("animals", "stings", "surveys", "empty")]
    assert shown == ["1.210", "41", "5", "2 não encontraram caravelas"]
    page = ana.see("/bulletin", week=date(2024, 1, 15))
    assert page.select_one("#empty").text == "1 não encontrou caravelas"
    assert page.select_one("#records").text == "0" and "Não houve coleta" not in page.text
    assert not ana.see("/bulletin", week=date(2024, 1, 8), region="CE").select(".total")


def test_corrections_erasure_and_undoing_carry_through(store, run):
    run(*LOG[:3], dataset="patrol")
    ids = rows(store, "SELECT report_id FROM survey ORDER BY event_date")
    run(LOG[0].replace(";0;0;", ";5;2;"), LOG[1].replace("1.200;37", "0;"), LOG[2])
    assert rows(store, "SELECT report_id FROM survey ORDER BY event_date") == ids
    assert rows(store, SURVEYS) == [(8, False, 5), (9, True, 0), (10, False, 10)]
    assert (rows(store, RECORDS), rows(store, STINGS)) == (
        [(8, 5, 5), (10, 10, 20)],
        [(8, 2, False)],
    )
    forget(store, Request(posts=[str(ids[0][0])]))
    assert (len(rows(store, SURVEYS)), rows(store, STINGS)) == (2, [])
    command("imports", "undo", "patrol", "--yes")
    assert rows(store, "TABLE field_report") == []


def test_rows_that_differ_only_in_a_count_or_stings_are_no_repeats(store, run):
    lines = [f"09/01/2024;Ubatuba;SP;posto3;{cells};ronda" for cells in ("5;0", "8;0", "8;2")]
    run(*lines, header="data;cidade;UF;autor;quantidade;acidentes;texto")
    assert reasons(store) == [ACCEPTED] * 3


def test_rows_stay_themselves_when_a_map_begins_to_read_their_counts(store, run, tmp_path):
    header, lines = (
        "data;cidade;vistas;ok",
        ["09/01/2024;Ubatuba;5;sim", "09/01/2024;Ubatuba;8;sim"],
    )
    columns = tmp_path / "columns.toml"
    columns.write_text('[columns]\nobserved_on = "data"\nlocation_city = "cidade"\nlabel = "ok"\n')
    run(*lines, header=header, columns=columns)
    before = outcomes(store)
    columns.write_text(f'{columns.read_text()}count = "vistas"')
    result = run(*lines, header=header, columns=columns)
    assert (result.new, result.corrected, result.gone, outcomes(store)) == (0, [], [], before)
    assert rows(store, RECORDS) == [(9, 5, 5), (9, 8, 8)]


def test_in_other_tables_only_words_make_a_survey_which_teaches_nothing(store, run):
    run(
        "08/01/2024;Ubatuba;Percorri a praia e não vi nenhuma caravela;não",
        "09/01/2024;Ubatuba;Só um balão roxo;não",
        "10/01/2024;Ubatuba;Umas 30 na areia, 2 banhistas queimados;sim",
        "11/01/2024;Ubatuba;Doeu muito, foi caravela;ACIDENTE",
        "12/01/2024;Ubatuba;Socorremos 6 pessoas queimadas por água-viva;",
        header="data;cidade;texto;rótulo",
    )
    assert (rows(store, SURVEYS), rows(store, RECORDS)) == ([(8, True, 0)], [(10, 30, 30)])
    assert rows(store, STINGS) == [(11, 1, True)]
    expected = [ACCEPTED, ABSENT, "rejected media", "rejected reviewed", "review no_picture"]
    assert reasons(store) == expected
    with store.engine.connect() as connection:
        taught = list(labels.judged(connection))
    captions = rows(store, "SELECT left(caption, 4) FROM post WHERE id = ANY(:ids)", ids=taught)
    assert sorted(captions) == [("Doeu",), ("Só u",), ("Umas",)]


def test_a_count_in_a_list_of_posts_or_a_form_accepts_nothing(store, run):
    run("Cabc123;09/01/2024;Ubatuba;12", header="shortcode;data;cidade;quantidade")
    run(
        "2024/01/10 10:00:00;Ubatuba;Dezenas;Na água;Sim",
        header="Carimbo de data/hora;Cidade;Quantas caravelas?;Onde estavam?;Alguém se queimou?",
    )
    assert reasons(store) == ["review no_picture"] * 2
    assert (rows(store, SURVEYS), rows(store, STINGS)) == ([], [(10, 1, False)])


def test_a_table_of_stings_makes_no_record(store, run):
    run(
        "09/01/2024;Ubatuba;12;Physalia physalis",
        "10/01/2024;Ubatuba;3;Chrysaora lactea",
        "11/01/2024;Ubatuba;2;água-viva",
        header="data;cidade;vítimas;espécie",
    )
    assert rows(store, STINGS) == [(9, 12, True), (10, 3, False), (11, 2, False)]
    assert reasons(store) == ["rejected other_taxon", "rejected sting", "rejected sting"]


def test_a_survey_with_a_vague_place_asks_a_reviewer_only_for_that(store, run):
    run("09/01/2024;Praia Grande;0;7", header="data;praia;caravelas;acidentes com caravela")
    ((name, outcome),) = outcomes(store).items()
    assert (outcome, rows(store, STINGS)) == ("review vague_place", [])
    ana = Reviewer(store)
    assert ana.card(name).select_one(".fact.open h3").text == "Place"
    assert ana.answer(name, ana.place("Ilhabela"))["is_finished"]
    assert (rows(store, SURVEYS), rows(store, STINGS)) == ([(9, True, 0)], [(9, 7, True)])
    answer(store, name, Answer(Question.REJECT, is_yes=True))
    apply_answers(store, [int(ana.card(name)["data-post"])])
    assert rows(store, "TABLE field_report") == []


def test_a_label_that_accepts_a_count_of_zero_goes_to_review(store, run):
    run("09/01/2024;Ubatuba;0;sim", header="data;cidade;caravelas;rótulo")
    assert (reasons(store), rows(store, SURVEYS)) == (["review uncertain"], [])


def test_exports_carry_counts_and_leave_unstated_ones_empty(store, run, tmp_path):
    lines = ["08/01/2024;Ubatuba;7;na areia", "09/01/2024;Ubatuba;mais de 50;boiando"]
    run(
        *lines,
        "10/01/2024;Ubatuba;2-5;",
        "11/01/2024;Ubatuba;várias;",
        header="data;cidade;qtd;condição",
    )
    export_file(store, "gpkg", tmp_path / "all.gpkg", Selection())
    *_, (least, most) = pyogrio.raw.read(tmp_path / "all.gpkg", columns=["count_min", "count_max"])
    assert (str(least.tolist()), str(most.tolist())) == (
        "[7.0, 50.0, 2.0, nan]",
        "[7.0, nan, 5.0, nan]",
    )
    command("export", "dwca", tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as archive:
        (name,) = (name for name in archive.namelist() if name.startswith("occurrence"))
        records = list(csv.DictReader(io.StringIO(archive.read(name).decode())))
    terms = ("individualCount", "organismQuantity", "organismQuantityType", "occurrenceRemarks")
    assert [tuple(record[term] for term in terms) for record in records] == [
        ("7", "7", "individuals", "stranded"),
        ("", "50 or more", "individuals", "afloat"),
        ("", "2 to 5", "individuals", ""),
        ("", "", "", ""),
    ]


def test_equal_rows_of_people_who_were_stung_are_two_people(store, run):
    line, header = "09/01/2024;Itamambuca;Ubatuba;caravela", "data;praia;cidade;causa"
    assert run(line, header=header).new == 1
    assert run(line, line, header=header).new == 1
    before = snapshot(store)
    assert run(line, line, header=header).known == 2
    assert snapshot(store) == before
    assert rows(store, "SELECT sum(stings) FROM counted_sting") == [(2,)]
