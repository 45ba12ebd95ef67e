import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from physalia_etl.errors import UserError
from physalia_etl.pipeline.process import process
from physalia_etl.service.night.journal import Journal
from physalia_etl.service.night.steps import Kind
from physalia_etl.service.night.summary import (
    _escaped,
    as_note,
    begin_counting,
    end_counting,
    paragraphs,
)
from physalia_etl.words.phrases import set_language
from tests.driving import rows
from tests.service.records import store_records


@pytest.fixture
def journal(home):
    return Journal("night", "1")


def test_a_cleared_run_adds_to_its_own_counts_and_not_those_of_runs_between(store, journal):
    begin_counting(store, journal)
    store_records(store)
    begin_counting(store, journal)
    first = "This run: 4 new posts, 3 new records"
    assert end_counting(Kind.NIGHT, store, journal) == [
        f"{first}, 0 posts sent to review.",
        "In all: 3 records, and 0 posts to review.",
    ]

    rows(store, "UPDATE occurrence SET latitude = 1")
    begin_counting(store, journal)
    rows(store, "UPDATE occurrence SET latitude = 2 WHERE event_date < '2024-02-01'")
    rows(store, "DELETE FROM occurrence WHERE latitude = 1")
    process(store)
    expected = f"{first}, 2 with a new place or date, 1 removed, 0 posts sent to review."
    assert (
        end_counting(Kind.NIGHT, store, journal)[0]
        == end_counting(Kind.NIGHT, store, journal)[0]
        == expected
    )


def test_a_task_that_is_tried_again_replaces_its_lines_and_its_failure(journal):
    with pytest.raises(UserError), journal.recording("inbox"):
        journal.tell("inbox", "First\ntry.")
        raise UserError("Run `mend --now`.")
    note = paragraphs(["Head."], journal, ["inbox"])
    assert note == [
        "**This run failed in `inbox`.** Run `mend --now`.",
        "**Head.**",
        "- First try.",
    ]
    with journal.recording("inbox"):
        journal.tell("inbox", "Maçã.")
    with journal.recording("all_well"):
        assert paragraphs(["Head."], journal, ["inbox"]) == ["**Head.**", "- Maçã."]


@given(st.lists(st.integers(0, 700), max_size=6), st.integers(0, 1_000))
def test_a_note_fits_airflows_limit_and_keeps_what_a_person_wrote(lengths, own_length):
    written, own = ["**This run: fine.**", *("- " + "a" * n for n in lengths)], "b" * own_length
    note = as_note(written, own)
    assert (len(note) <= 1_000, note.count("b")) == (True, own_length)
    assert all(one in note for one in written) or "has more" in note or own_length > 900
    assert as_note(written, note) == note


@settings(max_examples=300)
@given(st.text("a_*[]()!<>/&;#\\`~ é", max_size=14))
def test_any_name_stays_text_in_the_note(name):
    (line,) = MarkdownIt().parseInline(f"File {_escaped(name)}.")
    assert {token.type for token in line.children} <= {"text", "code_inline"}
    if "`" not in name:
        assert "".join(token.content for token in line.children) == f"File {name}."


@pytest.mark.parametrize("languages", [("pt", "en"), ("en", "pt"), ("pt", "pt")])
def test_a_summary_replaces_one_in_either_language(journal, languages):
    with pytest.raises(UserError), journal.recording("inbox"):
        raise UserError("The cause.")
    note = "My own words."
    for language in languages:
        set_language(language)
        note = as_note(paragraphs(["Head."], journal, ["inbox"]), note)
    assert (note.count("The cause."), note.count("My own words.")) == (1, 1)
    assert note.startswith("**Nesta execução, `inbox` falhou.**") == (language == "pt")
