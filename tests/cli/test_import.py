"""Files through the collect stage, into real Postgres."""

import json
from datetime import timedelta

import pytest

from physalia_etl.pipeline.collect.imports import import_paths, preview
from scripts.sample import draw_picture
from tests.driving import command, rows, snapshot
from tests.sources.exports import (
    CAPTION,
    POSTED,
    STEM,
    captured,
    item,
    node,
    observation,
    save_instaloader,
    save_lines,
)
from tests.tabular.saving import save_csv, save_xlsx

HEADER = ["TIMESTAMP", "LAT1", "LONG1", "LOCNAME1", "SHORTCODE", "TEXTO", "rotulo", "motivo"]
SAMPLES = {
    "instaloader": 3,
    "zeeschuimer/export.ndjson": 3,
    "apify": 4,
    "inaturalist": 6,
    "instagram-web": 2,
}


def annotated(number):
    """Of every ten rows, one is accepted and five have no coordinates."""
    point = ["-23,39", "-44,97", "Praia do Félix"] if number % 2 == 0 else ["", "", ""]
    label = ["REJEITADA", "MÍDIA"] if number % 10 else ["ACEITA", "ATENDE OS CRITÉRIOS"]
    posted = POSTED - timedelta(hours=7 * number)
    caption = f'Água-viva nº {number}; "azul"\n#aguaviva'
    return [f"{posted:%d/%m/%Y %H:%M}", *point, f"Post{number:07}", caption, *label]


def counts(tally):
    return tally.new, tally.known, len(tally.refused)


def test_real_samples_import_whole(store, test_data):
    for name, count in SAMPLES.items():
        assert counts(import_paths(store, [test_data / "samples" / name])) == (count, 0, 0)
    # A caption is kept as written, its mentions included, and so is a licence's credit.
    uncaptioned = {
        "post": rows(store, "SELECT to_jsonb(post) - 'caption' - 'attribution' FROM post"),
        "post_copy": rows(
            store, "SELECT record, content - 'caption' - 'attribution' FROM post_copy"
        ),
    }
    stored = str(snapshot(store) | uncaptioned)
    assert [mark for mark in ("90000000", "user_0", "profile.jpg") if mark in stored] == []


def test_a_sheet_of_6204_rows_imports_with_its_labels_once(store, tmp_path):
    table = [HEADER, *map(annotated, [*range(6_053), *range(0, 151 * 40, 40)])]
    sheet = save_csv(tmp_path / "planilha.csv", table, encoding="windows-1252")
    assert counts(preview(store.settings, [sheet])) == (6_053, 151, 0)
    assert counts(import_paths(store, [sheet])) == (6_053, 151, 0)
    labels = "SELECT value->>'question', value->>'is_yes', count(*) FROM answer GROUP BY 1, 2"
    assert sorted(rows(store, labels)) == [
        ("animal", "false", 5_447),
        ("animal", "true", 606),
        ("reject", "false", 606),
        ("reject", "true", 5_447),
    ]
    assert rows(store, "SELECT count(*) FROM post WHERE geotag IS NULL") == [(3_026,)]

    before = snapshot(store)
    assert counts(import_paths(store, [sheet])) == (0, 6_204, 0)
    assert snapshot(store) == before

    assert counts(import_paths(store, [save_xlsx(tmp_path / "x.xlsx", a=table[:99])])) == (0, 98, 0)
    after = snapshot(store)
    assert {name for name in after if after[name] != before[name]} == {
        "changed_row",
        "dataset",
        "origin",
        "post_copy",
    }


def test_a_dry_run_names_each_bad_cell_and_stores_nothing(store, tmp_path):
    bad = annotated(2)
    bad[1] = "sul"
    sheet = save_csv(tmp_path / "planilha.csv", [HEADER, annotated(1), bad, annotated(1)])
    result = command("run", "--dry-run", sheet)
    said = " ".join((result.stdout + result.stderr).split())
    assert "row 3" in said
    assert "column LAT1 holds 'sul'" in said
    assert "1 new + 1 known + 1 refused = 3" in said
    assert rows(store, "SELECT id FROM post") == []


def test_labels_decide_the_outcomes(store, tmp_path):
    sheet = save_csv(tmp_path / "planilha.csv", [HEADER, annotated(0), annotated(2)])
    others = [observation(id=1, taxon={"name": "Velella"}), observation(id=2, observed_on=None)]
    page = save_lines(tmp_path / "page.json", {"results": [observation(), *others]})
    command("run", "--no-fetch", sheet, page)
    assert sorted(rows(store, "SELECT source_id, outcome, reason FROM post_outcome")) == [
        ("1", "rejected", "other_taxon"),
        ("2", "review", "no_date"),
        ("4242", "accepted", "criteria_met"),
        ("Post0000000", "accepted", "criteria_met"),
        ("Post0000002", "rejected", "reviewed"),
    ]
    found = rows(store, "SELECT event_date::text, municipality FROM occurrence ORDER BY 1")
    assert found == [("2024-01-10", "Ubatuba"), ("2024-01-15", "Ubatuba")]


@pytest.mark.parametrize("step", [1, -1])
def test_one_post_seen_through_several_sources_is_one_post(store, tmp_path, step):
    grid = {"code": "Caravela001", "_zs_partial": True, "display_uri": "https://media.example/s"}
    apify = {"shortCode": "Caravela001", "caption": CAPTION, "ownerUsername": "maria.mar"}
    paths = [
        save_lines(tmp_path / "grid.ndjson", captured(grid)),
        save_lines(tmp_path / "apify.jsonl", apify),
        save_instaloader(tmp_path / "saved", node()),
    ]
    for path in paths[::step]:
        import_paths(store, [path])
    query = "SELECT source_id, posted_at, caption, geotag->>'name' FROM post"
    assert rows(store, query) == [("Caravela001", POSTED, CAPTION, "Praia do Félix")]


def test_text_that_postgres_refuses_is_cleaned_and_a_written_escape_is_not(store, tmp_path):
    record = item(caption={"text": "a\0b \\u0000 \ud83c"}, user=None, score=float("nan"))
    tally = import_paths(store, [save_lines(tmp_path / "x.ndjson", captured(record | {"\0": 1}))])
    assert counts(tally) == (1, 0, 0)
    ((caption, raw),) = rows(store, "SELECT caption, record FROM post, raw_record")
    assert caption == raw["caption"]["text"] == "ab \\u0000 \ufffd"
    assert "NaN" not in json.dumps(raw)


def test_pictures_are_known_by_their_bytes(store, tmp_path):
    folder = save_instaloader(tmp_path / "saved", node(), "_3.jpg")
    draw_picture(1, 64).save(folder / f"{STEM}_1.heic", "JPEG")
    draw_picture(2, 64).save(folder / f"{STEM}_2.webp")
    (fault,) = import_paths(store, [folder]).bad_pictures
    assert fault.file.endswith("_3.jpg")
    assert len(rows(store, "SELECT * FROM picture")) == 2


def test_an_empty_export_fails_and_says_why(store, tmp_path):
    result = command("run", "--dry-run", save_lines(tmp_path / "x.ndjson"), status=1)
    assert "the file is empty" in " ".join((result.stdout + result.stderr).split())


def test_partial_captures_are_counted_with_the_next_step(store, tmp_path):
    grid = {"code": "Caravela001", "_zs_partial": True, "display_uri": "https://media.example/s"}
    result = command("run", "--dry-run", save_lines(tmp_path / "grid.ndjson", captured(grid)))
    assert "Partial, with no time or place: 1." in result.stdout
    assert "export again" in command("run", "--no-fetch", tmp_path / "grid.ndjson").stderr


def test_a_run_lists_corrected_and_removed_rows_and_disagreements(store, tmp_path):
    def run(name, day, *others):
        first = annotated(0)
        first[0] = day
        return command("run", save_csv(tmp_path / name, [HEADER, first, *others])).stderr

    run("planilha.csv", "15/01/2024", annotated(10), annotated(20))
    told = run("planilha.csv", "16/01/2024", annotated(10))
    assert "Corrected rows: planilha.csv, row 2." in told
    assert "no longer in their table: Post0000020." in told
    assert "different places or days: Post0000000." in run("outra.csv", "20/01/2024")
