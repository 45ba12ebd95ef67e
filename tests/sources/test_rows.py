"""What a table's row says, and how it is known again."""

import json
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from physalia_etl.post import LeftOut, SourceFact
from physalia_etl.sources.files.reader import read_paths
from physalia_etl.sources.personal import mask_people, person_key, without_people
from tests.sources.exports import node, picture_files, read, read_one, save_instaloader
from tests.tabular.saving import save_csv, save_xlsx


@pytest.fixture
def table(tmp_path):
    def save(*lines):
        (tmp_path / "t.csv").write_text("\n".join(lines))
        return tmp_path / "t.csv"

    return save


def left_out(*paths):
    found = (item for item in read_paths(paths) if isinstance(item, LeftOut))
    return {(item.position, item.kind): item.count for item in found}


def test_a_row_has_the_same_cells_however_it_was_saved(tmp_path, table):
    header = ["Relato", "Visto em", "Lat", "Lon", "Foto", "Maré", "Revisto", "Rótulo"]
    typed = ["Água 🌊", date(2024, 1, 15), -23.5, -45, "A/x.JPG", 1.5, date(2024, 2, 3), "sim"]
    book = read_one(save_xlsx(tmp_path / "t.xlsx", a=[header, typed])).row
    text = read_one(
        table(
            "revisto;MARE;foto;longitude;latitude;data da observação;legenda;rotulo",
            "03/02/2024;1,50;a\\x.jpg;45 W;-23,50;15 de janeiro de 2024;AGUA ??;ACEITA",
        )
    ).row
    assert (text.cells, text.columns, text.labels) == (book.cells, book.columns, book.labels)
    assert set(text.cells) == text.columns
    assert len(text.cells) == 7


@pytest.mark.parametrize(("number", "text"), [(1200, "1.200"), (1200, "1 200"), (1.234, "1,234")])
def test_a_number_is_one_cell_with_any_separator(tmp_path, table, number, text):
    book = save_xlsx(tmp_path / "t.xlsx", a=[["relato", "UF", "n"], ["a", "SP", number]])
    assert read_one(table("relato;UF;n", f"a;SP;{text}")).row.cells == read_one(book).row.cells


@settings(max_examples=50)
@given(st.lists(st.tuples(*[st.sampled_from(["a", "b 1", "1 2", "12", "1,2"])] * 3), unique=True))
def test_rows_that_differ_in_any_cell_have_different_cells(tmp_path, rows):
    lines = [["data", "relato", "autor", "outra"], *(["15/01/2024", *row] for row in rows)]
    posts, _ = read(save_csv(tmp_path / "t.csv", lines))
    assert len({frozenset(post.row.cells.items()) for post in posts}) == len(rows)


def test_links_that_differ_in_their_query_are_different_cells(table):
    rows = [f"15/01/2024;https://forms.example/open?id={key}" for key in ("aB", "Ab")]
    (first, second), _ = read(table("data;foto", *rows))
    assert first.row.cells["pictures"] != second.row.cells["pictures"]


def test_a_refused_row_keeps_its_cells_and_a_future_one_is_temporary(table):
    later = datetime.now().astimezone().date() + timedelta(days=9)
    bad, future, _ = read_paths([table("relato;data", "Uma;Ontem!", f"Duas;{later}")])
    assert (bad.row.cells, bad.is_temporary) == ({"caption": "uma", "posted_at": "ontem"}, False)
    assert future.is_temporary


@pytest.mark.parametrize("heading", ["visto em", "data"])
@pytest.mark.parametrize(
    ("cell", "first", "last"),
    [
        ("02/2024", "2024-02-01", "2024-02-29"),
        ("1999-08", "1999-08-01", "1999-08-31"),
        ("jan/23", "2023-01-01", "2023-01-31"),
        ("Março de 2021", "2021-03-01", "2021-03-31"),
        ("2005", "2005-01-01", "2005-12-31"),
        ("2005-01-01/2005-01-31", "2005-01-01", "2005-01-31"),
        ("2005-01/2005-03", "2005-01-01", "2005-03-31"),
        ("2007-11-13/15", "2007-11-13", "2007-11-15"),
        ("10 a 12/01/2024", "2024-01-10", "2024-01-12"),
        ("30/01/2024 - 02/02/2024", "2024-01-30", "2024-02-02"),
    ],
)
def test_a_month_or_an_interval_is_no_single_day(table, heading, cell, first, last):
    content = read_one(table(f"relato;{heading}", f"Uma;{cell}")).content
    assert (str(content.observed_on), str(content.observed_until)) == (first, last)
    assert content.posted_at is None


def test_a_day_may_be_given_in_three_columns(table):
    rows = ["a;15;1;2024", "b;;fev;2024", "c;15/03/2024;3;2024", "d;31;2;2024"]
    (day, month, whole), (refusal,) = read(table("relato;dia;mês;ano", *rows))
    assert (day.content.observed_on, day.content.observed_until) == (date(2024, 1, 15), None)
    assert month.content.observed_until == date(2024, 2, 29)
    assert whole.content.posted_at.date() == date(2024, 3, 15)
    assert refusal.startswith("row 5")


def test_a_table_has_one_order_of_day_and_month(table):
    post = read_one(table("relato,data da publicação,visto em", "Uma,1/14/2024,1/12/2024"))
    assert post.content.observed_on == date(2024, 1, 12)


def test_one_month_first_date_counts_only_if_the_others_agree(table):
    posts, _ = read(table("relato,visto em", *(f"a,3/{day}/2024" for day in (1, 2, 4, 6, 9, 20))))
    assert [post.content.observed_on.month for post in posts] == [3] * 6
    _, refused = read(
        table("relato,visto em", *(f"a,{day}/3/2024" for day in range(4, 9)), "a,3/20/2024")
    )
    assert len(refused) == 5


@pytest.fixture
def workbook(tmp_path):
    def save(*rows, merge=(), formats=None):
        book = Workbook()
        for row in rows:
            book.active.append(row)
        for span in merge:
            book.active.merge_cells(span)
        for address, number_format in (formats or {}).items():
            book.active[address].number_format = number_format
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


def test_merged_cells_hold_their_value_in_every_row_under_a_header_of_two(workbook):
    path = workbook(
        ["Verão"],
        ["Relato", "Visto em", "Posição"],
        [None, None, "Latitude", "Longitude"],
        ["Uma", date(2024, 1, 15), -23.5, -45.1],
        ["Duas", None, -23.6],
        ["Fonte: nós"],
        merge=["A1:D1", "A2:A3", "B2:B3", "C2:D2", "B4:B5", "D4:D5", "A6:D6"],
    )
    posts, (note,) = read(path)
    found = [(post.content.observed_on, post.content.geotag.lon) for post in posts]
    assert found == [(date(2024, 1, 15), -45.1)] * 2
    assert "as a note does" in note
    assert left_out(path) == {("sheet Sheet", "rows above a header"): 1}


def test_a_header_of_two_rows_survives_being_saved_as_csv(table):
    post = read_one(table("Relato;Visto em;Posição;", ";;Lat;Lon", "Uma;15/01/2024;-23,5;-45"))
    assert (post.content.caption, post.content.geotag.lat) == ("Uma", -23.5)


def test_a_cell_that_shows_a_month_is_that_month(workbook):
    rows = [["relato", "visto em"], ["a", date(2023, 1, 1)], ["b", date(2023, 1, 1)]]
    posts, _ = read(workbook(*rows, formats={"B2": '[$-416]mmm" de "yy'}))
    assert [post.content.observed_until for post in posts] == [date(2023, 1, 31), None]


def test_a_formula_without_a_result_refuses_its_row(workbook):
    _, (refusal,) = read(workbook(["relato", "visto em", "UF"], ["Uma", "=DATE(2024,1,15)", "SP"]))
    assert "column visto em" in refusal
    assert "open the workbook and save it" in refusal


def test_every_sheet_is_read_or_named(tmp_path):
    book = Workbook()
    sheets = {"a": "relato", "b": "Observações", "modelo": "relato", "marés": "altura"}
    for name, heading in sheets.items():
        book.create_sheet(name).append([heading, "data"])
        book[name].append(["Uma", "15/01/2024"])
    book["modelo"].sheet_state = "hidden"
    book.save(path := tmp_path / "t.xlsx")
    assert [post.row.sheet for post in read(path)[0]] == ["a", "b"]
    assert left_out(path) == {
        ("sheet modelo", "hidden sheets"): 1,
        ("sheet marés", "sheets that hold no posts"): 1,
    }


def test_every_file_of_a_folder_is_read_or_counted(tmp_path):
    save_instaloader(tmp_path, node(), "_1.jpg", "_2.mp4", ".txt", "_comments.json")
    save_instaloader(tmp_path, {}, stem="tag", node_type="Hashtag")
    save_instaloader(tmp_path, {}, stem="story", node_type="StoryItem")
    for name in (".DS_Store", "story.jpg", "profile_pic.png", "artigo.pdf"):
        (tmp_path / name).write_text("x")
    (tmp_path / ".git").mkdir()
    (tmp_path / "gone.csv").symlink_to(tmp_path / "nowhere")
    assert {kind: count for (_, kind), count in left_out(tmp_path).items()} == {
        "side files": 3,
        "stories": 1,
        "hidden files": 1,
        "hidden folders": 1,
        "links and special files": 1,
        "downloaded pictures that no post uses": 2,
        "files of unknown kinds": 1,
    }


def test_too_many_columns_are_named_as_the_cause(table):
    _, (refusal,) = read(table(*[",".join(f"c{n}" for n in range(20_000))] * 2))
    assert "over 16,384 columns" in refusal


def test_a_row_never_takes_the_photo_of_another_folder(tmp_path, table):
    (tmp_path / "norte").mkdir()
    (tmp_path / "norte" / "1.jpg").write_text("x")
    table("relato;foto", "a;sul/1.jpg", "b;norte/1.jpg")
    assert [picture_files(post) for post in read(tmp_path)[0]] == [{}, {0: "1.jpg"}]


def test_each_sheet_takes_the_photo_beside_it(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "1.jpg").write_text(name)
        (tmp_path / name / "t.csv").write_text("relato;foto\nUma;1.jpg")
    assert [post.pictures[0].path.read_text() for post in read(tmp_path)[0]] == ["a", "b"]


@pytest.mark.parametrize(
    ("written", "name", "fact"),
    [
        ("Fisália physalis", "Physalia physalis", None),
        ("physalia phisallis (Linnaeus, 1758)", "Physalia physalis", None),
        ("Physalia sp.", "Physalia", None),
        ("Physalia inventata", "Physalia", None),
        ("Physalia?", "Physalia", SourceFact.UNCERTAIN_TAXON),
        ("cf. P. physalis", "Physalia physalis", SourceFact.UNCERTAIN_TAXON),
        ("Pysallya", "Physalia", SourceFact.UNCERTAIN_TAXON),
        ("água-viva", None, SourceFact.UNCERTAIN_TAXON),
        ("não é caravela", None, SourceFact.UNCERTAIN_TAXON),
        ("Physalis angulata", "Physalis angulata", SourceFact.OTHER_TAXON),
    ],
)
def test_a_taxon_is_never_kept_misspelt(table, written, name, fact):
    content = read_one(table("relato;espécie;rótulo", f"Uma;{written};sim")).content
    assert (content.scientific_name, content.facts) == (name, {fact} - {None})


def test_a_reason_counts_only_as_a_whole_value(table):
    post = read_one(table("texto;filename;motivo", "Uma;;é uma água-viva local, de média dimensão"))
    assert post.answers == ()


def test_a_labelled_row_needs_no_caption(table):
    post = read_one(table("visto em;lat;lon;rótulo", "15/01/2024;-25,8;-48,5;sim"))
    assert post.answers[0].is_yes


def test_a_row_that_links_to_an_observation_is_that_observation(table):
    post = read_one(table("link;relato", "https://www.inaturalist.org/observations/42;Uma"))
    assert (post.identity, post.format) == (("inaturalist", "42"), "portuguese")


def test_a_table_numbered_by_its_user_is_not_inaturalists(table):
    assert read_one(table("id,observed_on,description", "1,2024-01-15,One")).source == "sheet"


def test_observations_without_grade_or_picture_are_reported_with_one_warning(table, caplog):
    posts, _ = read(table("id,observed_on", "4242424,2020-09-26", "4242425,2020-09-27"))
    assert [post.content.facts for post in posts] == [{SourceFact.REPORTED}] * 2
    assert caplog.text.count("no column scientific_name, quality_grade, image_url") == 1


def test_the_apis_reply_is_read_as_a_flat_table(table):
    path = table(
        "id,quality_grade,observed_on,location,obscured,taxon.name,user.name,license_code",
        '42,research,2024-01-10,"-23.45,-45.06",TRUE,Physalia physalis,Ana Lima,cc0',
    )
    content = read_one(path).content
    assert (content.geotag.lat, content.geotag.accuracy_m) == (-23.45, 31_500)
    assert (content.facts, content.attribution) == ({SourceFact.CONFIRMED}, None)


@pytest.mark.parametrize(
    "heading",
    [
        *("Observador(a)", "nome", "Coletor", "informante", "Responsável", "observer", "Autor"),
        *("recordedBy", "Registrado por", "Quem viu", "Nome do guarda-vidas", "Contato", "E-mail"),
    ],
)
def test_no_person_is_left_in_clear(table, heading):
    people = "Zoé  Inventada e Rui Fictício (13) 98888-7777"
    caption = "ZOE INVENTADA viu em Santos. Fale com zoe@mail.example ou +55 13 97777-6666"
    rows = [f"{caption};{day};{people};por Rui Ficticio" for day in ("15/01/2024", "Zoé Inventada")]
    (post,), (refusal,) = read(table(f"relato;data;{heading};outra", *rows))
    keys = set(map(person_key, post.content.people))
    assert keys >= set(map(person_key, ["zoe inventada", "RUI FICTÍCIO", "+55 13 988887777"]))
    assert post.content.caption == "… viu em Santos. Fale com … ou …"
    stored = json.dumps(mask_people(post.raw, lambda name: "hash")) + refusal
    assert not [word for word in ("inventada", "rui", "7777", "zoe@") if word in stored.lower()]


@pytest.mark.parametrize("saved", ["13988887777.0", "13988887777,00", "5513988887777.00"])
def test_a_telephone_number_saved_with_decimals_is_the_same_person(table, saved):
    (post,), _ = read(table("relato;data;telefone", f"Caravela em Santos;15/01/2024;{saved}"))
    assert person_key("(13) 98888-7777") in map(person_key, post.content.people)


@pytest.mark.parametrize("heading", ["Nome da praia", "Nome popular", "Location name", "Vento"])
def test_the_name_of_a_thing_is_no_person(table, heading):
    assert read_one(table(f"relato;data;{heading}", "Uma;15/01/2024;Itaguá")).content.people == ()


@pytest.mark.parametrize(
    "text",
    ["verão 2023-2024", "15/01/2024 1430", "-23.4512 -45.0655", "1705331045", "em Santos", "@ana"],
)
def test_dates_points_and_towns_are_not_taken_for_people(text):
    assert without_people(text, ["Santos"]) == text
