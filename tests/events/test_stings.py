"""Stings that several sources report, in the views, the page and the bulletin."""

import random
from itertools import permutations

from bs4 import BeautifulSoup
from sqlalchemy import text

from physalia_etl.evidence import Answer, Counts, Question, Stings
from physalia_etl.pipeline import datasets
from physalia_etl.pipeline.collect.imports import import_paths
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.process import apply_answers, run_stages
from physalia_etl.reports.recent import message
from physalia_etl.reports.recent.site import write_site
from physalia_etl.store.events import stings
from physalia_etl.store.posts import datasets as stored_datasets
from physalia_etl.store.reports.field_totals import field_totals
from physalia_etl.store.reports.occurrences import Selection
from tests.driving import answer, rows
from tests.events.stored import GUARATUBA, ITAPOA, MATINHOS, ago, events, put, remove, report
from tests.publish.posts import judge

HEADER = "data;hora;praia;cidade;UF;nº de caravelas;queimaduras"
MORNING = f"{ago(1)};10:00;Caiobá;Matinhos;PR;50;20"
AFTERNOON = f"{ago(1)};16:00;Caiobá;Matinhos;PR;80;17"
HEADLINE = "Bombeiros registram 40 acidentes com caravelas em Matinhos"
NEWS = ["data;autor;legenda;rótulo", *(f"{ago(1)};{name};{HEADLINE};ACIDENTE" for name in "ab")]


def take(store, folder, name, *lines):
    (folder / f"{name}.csv").write_text("\n".join(lines))
    import_paths(store, [folder / f"{name}.csv"], dataset=name)
    judge(store)


def total(store):
    """The one figure that the event, SQL and the bulletin give."""
    with store.engine.connect() as connection:
        bulletin = field_totals(connection, Selection()).stings
    query = "SELECT (SELECT sum(stings) FROM event), (SELECT sum(stings) FROM counted_sting)"
    assert rows(store, query) == [(bulletin, bulletin)]
    return bulletin


def test_news_of_the_lifeguards_stings_adds_only_what_it_has_more(store, tmp_path):
    take(store, tmp_path, "guards", HEADER, MORNING, AFTERNOON)
    take(store, tmp_path, "news", *NEWS)
    assert rows(store, "SELECT count(*), sum(stings) FROM sting_report") == [(4, 117)]
    assert total(store) == 40
    with store.engine.connect() as connection:
        assert field_totals(connection, Selection(datasets=("guards",))).stings == 37
        reports = stings.beginning_in(connection, ago(1), ago(0))
    assert message._stings(reports) == "40 queimaduras relatadas, por caravela."
    page = BeautifulSoup(write_site(store, tmp_path / "site")[0].read_text(), "html.parser")
    lines = [one.text for one in page.select(".town span") if "queimadura" in one.text]
    assert lines == ["37 queimaduras relatadas", "3 queimaduras relatadas"]

    take(store, tmp_path, "guards", HEADER, MORNING, AFTERNOON.replace(";17", ";27"))
    assert total(store) == 47
    assert "não informada" not in write_site(store, tmp_path / "site")[0].read_text()
    query = "SELECT id, occurrence_id::text FROM post WHERE dataset = 'news'"
    post_id, post = rows(store, query)[0]
    answer(store, post, Answer(Question.COUNT, counts=Counts(stings=Stings(60, True, True))))
    apply_answers(store, [post_id])
    assert total(store) == 60
    forget(store, Request([post]))
    assert total(store) == 47


def test_a_table_in_several_files_gives_one_total_in_any_order(store, tmp_path):
    files = {"morning": [MORNING], "afternoon": [AFTERNOON], "whole": [MORNING, AFTERNOON]}
    for order in list(permutations(files))[::2]:
        for name in order:
            take(store, tmp_path, name, HEADER, *files[name])
        assert total(store) == 37
        datasets.undo(store, "whole")
        run_stages(store)
        assert total(store) == 20
        datasets.undo(store, "morning")
        datasets.undo(store, "afternoon")


def test_a_change_of_rows_takes_no_lock_that_the_load_stage_needs(store, tmp_path):
    take(store, tmp_path, "guards", HEADER, MORNING, AFTERNOON)
    with store.engine.begin() as undoing:
        stored_datasets.remove(undoing, "guards")
        assert len(rows(store, "SELECT stings FROM field_report FOR UPDATE SKIP LOCKED")) == 2


def test_rows_that_join_one_table_while_they_are_loaded_add_up(store, tmp_path):
    take(store, tmp_path, "morning", HEADER, MORNING)
    (tmp_path / "afternoon.csv").write_text(f"{HEADER}\n{AFTERNOON}")
    import_paths(store, [tmp_path / "afternoon.csv"], dataset="afternoon")
    statement = """
        UPDATE post_copy SET slot = slot || 'b',
            origin = (SELECT origin FROM post_copy WHERE dataset = 'morning')
        WHERE dataset = 'afternoon'"""
    with store.engine.begin() as importing:
        importing.execute(text(statement))
        judge(store)
    events(store)
    assert total(store) == 37


def test_after_any_changes_the_stored_totals_are_those_of_a_fresh_start(store):
    dice = random.Random(2)
    stored = (
        "SELECT first_date, last_date, localities, records, validated, observers, largest_count,"
        " municipalities, stings FROM event ORDER BY 1, 2, 8",
        "SELECT report_id FROM counted_sting ORDER BY 1",
    )
    for _ in range(25):
        for _ in range(4):
            change(store, dice)
        events(store)
        kept = [rows(store, query) for query in stored]
        rows(store, "UPDATE occurrence SET event_id = NULL; DELETE FROM event_identity")
        rows(store, "UPDATE field_report SET event_id = NULL, is_counted = NULL")
        events(store)
        assert kept == [rows(store, query) for query in stored]
    assert any(event[-1] for event in kept[0])


def change(store, dice):
    record, sting = f"record {dice.randrange(8)}", f"sting {dice.randrange(14)}"
    day, town = dice.randrange(12), dice.choice([MATINHOS, MATINHOS, GUARATUBA, ITAPOA])
    beach, number = dice.choice([None, "A", "B"]), dice.randint(1, 30)
    of_post = "(SELECT occurrence_id FROM post WHERE source_id = :name)"
    match dice.randrange(8):
        case 0 | 1:
            put(store, record, day, town, locality=beach, author=record)
        case 2 | 3:
            remove(store, sting)
            report(store, sting, day, town, days=dice.randint(1, 3), locality=beach, stings=number)
        case 4:
            remove(store, dice.choice([record, sting]))
        case 5:
            statement = f"UPDATE field_report SET stings = :n WHERE report_id = {of_post}"
            rows(store, statement, name=sting, n=number)
        case 6:
            statement = f"UPDATE occurrence SET count_min = :n WHERE occurrence_id = {of_post}"
            rows(store, statement, name=record, n=number)
        case 7:
            rows(store, "UPDATE post SET author_id = :author", author=beach)
