"""The user's own photos, with each other and with the rows and messages that have them."""

import json
import shutil
from datetime import timedelta
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from physalia_etl.copies.albums import Shot, group
from physalia_etl.evidence import Geotag
from physalia_etl.pipeline import datasets
from physalia_etl.pipeline.collect.imports import import_inbox, import_paths, preview
from physalia_etl.pipeline.enrich import enrich
from physalia_etl.pipeline.filter import filter_posts
from physalia_etl.pipeline.forget import Request, forget
from physalia_etl.pipeline.load import load
from physalia_etl.store.posts import posts
from physalia_etl.store.privacy import retention, unused_files
from scripts.sample import write_post
from tests.driving import answer, outcomes, rows, snapshot
from tests.sources.cameras import DEGREES_A_METRE, save_photo
from tests.sources.exports import POSTED

SHEET = "observações;foto\nNa areia;a.jpg\n"
CHAT = "26/12/2025 08:12 - +55 41 99999-0000: a.jpg (arquivo anexado)\nCaravela\n"


def albums(store):
    query = """SELECT source, count(DISTINCT sha256) FROM post
        LEFT JOIN post_picture ON id = post_id GROUP BY id ORDER BY 1, 2"""
    return rows(store, query)


def judge(store):
    enrich(store), filter_posts(store)
    with store.engine.connect() as connection:
        load(store, only=posts.all_ids(connection))


def save_album(folder):
    """The middle shot is all that ties the first to the last."""
    return [
        save_photo(folder / f"{name}.jpg", name, time=f"2025:12:26 07:{clock}", north_m=north_m)
        for name, clock, north_m in (("a", "30:00", 0), ("b", "30:50", 25), ("c", "31:40", 50))
    ]


def test_a_rows_damaged_photo_does_not_cost_the_rest_of_its_album(store, tmp_path):
    first, *_ = save_album(tmp_path)
    first.write_bytes(first.read_bytes()[:-200])
    (tmp_path / "rows.csv").write_text(SHEET)
    assert len(import_paths(store, [tmp_path]).bad_pictures) == 1
    assert albums(store) == [("photo", 2), ("sheet", 0)]


def test_shots_within_a_minute_and_30_m_are_one_post(store, tmp_path):
    save_album(tmp_path)
    save_photo(tmp_path / "far.jpg", 1, north_m=-40)
    save_photo(tmp_path / "late.jpg", 2, time="2025:12:26 07:33:00", north_m=50)
    shutil.copy(tmp_path / "late.jpg", tmp_path / "late - Cópia.jpg")
    previewed, result = preview(store.settings, [tmp_path]), import_paths(store, [tmp_path])
    assert (previewed.new, previewed.known) == (result.new, result.known) == (3, 0)
    assert albums(store) == [("photo", 1), ("photo", 1), ("photo", 3)]
    before = snapshot(store)
    assert import_paths(store, [tmp_path]).known == 3
    assert snapshot(store) == before


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (0, 2, 1)])
def test_an_album_that_gains_shots_stays_one_record(store, tmp_path, order):
    files = save_album(tmp_path)
    for at in order:
        shutil.copy(files[at], store.settings.inbox)
        import_inbox(store)
        if at == order[0]:
            answer(store, rows(store, "SELECT source_id FROM post")[0][0])
            judge(store)
            (record,) = rows(store, "SELECT occurrence_id, municipality FROM occurrence")
    judge(store)
    assert albums(store) == [("photo", 3)]
    assert rows(store, "SELECT occurrence_id, municipality FROM occurrence") == [record]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 12)), max_size=7))
def test_albums_are_the_chains_of_near_shots(spots):
    shots = [
        Shot(str(at), POSTED + timedelta(seconds=s), Geotag(None, 7 * m * DEGREES_A_METRE, 1))
        for at, (s, m) in enumerate(spots)
    ]
    chains = {at: {at} for at in range(len(spots))}
    for one, other in permutations(chains, 2):
        if abs(spots[one][0] - spots[other][0]) <= 60 and abs(spots[one][1] - spots[other][1]) < 5:
            chains |= dict.fromkeys(joined := chains[one] | chains[other], joined)
    found = {frozenset(int(shot.sha256) for shot in album) for album in group(shots)}
    assert found == set(map(frozenset, chains.values()))


@pytest.mark.parametrize("is_photo_first", [True, False])
@pytest.mark.parametrize("source", ["sheet", "whatsapp", "instagram"])
def test_a_photo_that_a_record_has_is_no_post_of_its_own(store, tmp_path, source, is_photo_first):
    photos, other = tmp_path / "photos", tmp_path / "other"
    photo = save_album(photos)[1]
    if source == "instagram":
        record = write_post(other, "Post")
        shutil.copy(photo, str(record).replace(".json.xz", ".jpg"))
    else:
        other.mkdir()
        shutil.copy(photo, other / "a.jpg")
        (other / "list.txt").write_text(SHEET if source == "sheet" else CHAT)
    for folder in (photos, other) if is_photo_first else (other, photos):
        import_paths(store, [folder], dataset=folder.name)
    assert albums(store) == [(source, 3)]
    datasets.undo(store, "other")
    assert albums(store) == [("photo", 3)]
    datasets.undo(store, "photos")
    assert albums(store) == []


@pytest.mark.parametrize("order", list(permutations(["a.jpg", "b.jpg", "rows.csv"])))
def test_two_rows_share_out_one_album_on_whichever_nights_they_come(store, tmp_path, order):
    save_album(tmp_path)
    (tmp_path / "rows.csv").write_text(SHEET + "Outra;b.jpg\n")
    for name in (*order, "c.jpg"):
        shutil.copy(tmp_path / name, store.settings.inbox)
        import_inbox(store)
    judge(store)
    assert albums(store) == [("sheet", 1), ("sheet", 2)]
    assert set(outcomes(store).values()) == {"pending score"}


def test_a_row_takes_from_its_photo_only_what_it_lacks(store, tmp_path):
    for seed, name in enumerate("abc"):
        save_photo(tmp_path / f"{name}.jpg", seed, time=f"2025:12:26 1{seed}:00:00")
    lines = ["foto;data;lat;lon;obs", "a.jpg;;;;x", "b.jpg;25/12/2025;;;y", "c.jpg;;-25.7;-48.4;z"]
    (tmp_path / "rows.csv").write_text("\n".join(lines))
    query = "SELECT event_date::text, geotag ->> 'lat' FROM post JOIN enrichment ON id = post_id"
    expected = [("2025-12-25", "-25.8412"), ("2025-12-26", "-25.7"), ("2025-12-26", "-25.8412")]
    for _ in ("with the photos", "after they were moved away"):
        assert import_paths(store, [tmp_path]).read == 3
        enrich(store)
        assert sorted(rows(store, query)) == expected
        for file in tmp_path.glob("*.jpg"):
            file.unlink()


def test_a_photo_without_exif_waits_for_a_place(store, tmp_path):
    import_paths(store, [save_photo(tmp_path / "a.jpg", 1, time=None, point=None)])
    answer(store, rows(store, "SELECT source_id FROM post")[0][0])
    judge(store)
    assert list(outcomes(store).values()) == ["review no_place"]


def test_a_forgotten_album_stays_out_under_any_name(store, tmp_path):
    files = save_album(store.settings.inbox)
    import_inbox(store)
    erased = forget(store, Request(rows(store, "SELECT source_id FROM post")[0]))
    assert files[0] in erased.traces.inbox
    assert import_paths(store, [shutil.copy(files[2], tmp_path / "x.jpg")]).erased == 1
    assert albums(store) == []


def test_a_forgotten_sender_stays_out_and_so_does_the_photo(store, tmp_path):
    photo = save_photo(tmp_path / "a.jpg", 1, time=None, point=None)
    (tmp_path / "Conversa do WhatsApp com +55 41 99999-0000.txt").write_text(CHAT)
    import_paths(store, [tmp_path])
    assert "99999" not in json.dumps(snapshot(store))
    assert len(forget(store, Request(authors=["(41) 99999-0000"])).targets) == 1
    assert [import_paths(store, [path]).erased for path in (tmp_path, photo)] == [1, 1]
    assert albums(store) == []


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("Conversa do WhatsApp com Zuleica P. Lima.txt", "Conversa do WhatsApp com Z….txt"),
        ("WhatsApp Chat - Zuleica Lima/_chat.txt", "WhatsApp Chat - Z…/_chat.txt"),
        ("WhatsApp Chat with +55 41 99999-0000.txt", "WhatsApp Chat with ….txt"),
    ],
)
def test_the_person_in_a_chats_name_is_not_stored(store, tmp_path, name, stored):
    save_photo((tmp_path / name).with_name("unnamed.jpg"), 1)
    (tmp_path / name).write_text(
        "26/12/2025 08:00 - Bia: Caravela\n31/02/2025 08:00 - Bia: Caravela\n"
    )
    import_paths(store, [tmp_path])
    assert rows(store, "SELECT file FROM unreadable_record") == [(f"{tmp_path}/{stored}",)]
    paths = [path for (path,) in rows(store, "SELECT path FROM origin")]
    assert sorted(paths) == [str((tmp_path / stored).parent), str(tmp_path / stored)]


def test_a_longer_export_adds_only_its_new_messages(store, tmp_path):
    for name, more in (("1", ""), ("2", "27/12/2025 09:00 - Bia: Mais caravelas\n")):
        save_photo(tmp_path / name / "a.jpg", 1, time=None, point=None)
        (tmp_path / name / "_chat.txt").write_text(CHAT + more)
        assert import_paths(store, [tmp_path / name]).new == 1
    assert albums(store) == [("whatsapp", 0), ("whatsapp", 1)]


def test_a_second_import_does_not_bring_back_what_retention_removed(store, tmp_path):
    for seed in (1, 2):
        save_photo(tmp_path / f"{seed}.jpg", seed, point=(38.7, -9.4), north_m=seed)
    import_paths(store, [tmp_path])
    judge(store)
    with store.engine.begin() as connection:
        assert len(retention.prune(connection, 0).pictures) == 2
    unused_files.sweep_photos(store)
    assert import_paths(store, [tmp_path]).known == 1
    assert rows(store, "TABLE kept_picture") == []
