import json

import pytest

from physalia_etl.pipeline.collect.imports import import_inbox, import_paths, preview
from physalia_etl.sources.files import zips
from physalia_etl.sources.files.zips import UnpackedZips, remove_abandoned
from tests.driving import rows, snapshot
from tests.servers.media import picture
from tests.sources.cameras import save_zip
from tests.sources.exports import item, read

FILES = {
    "export/posts.json": json.dumps([item()]),
    "export\\rows.csv": "data;local;foto\n26/12/2025;Matinhos;a.jpg\n",
    "fotos/a.jpg": picture(1),
    "fotos/b.jpg": picture(2),
    "fotos/cut.jpg": picture(3)[:-200],
    "__MACOSX/fotos/._a.jpg": "x",
}


def test_a_zip_is_one_dataset_and_the_same_each_time(store, tmp_path):
    packed = save_zip(tmp_path / "all.zip", FILES)
    previewed = preview(store.settings, [packed])
    result = import_paths(store, [packed])
    assert (result.new, len(result.datasets)) == (3, 1)
    assert [fault.file for fault in result.bad_pictures] == [f"{packed}/fotos/cut.jpg"]
    assert (previewed.new, previewed.bad_pictures[0].file) == (3, result.bad_pictures[0].file)
    assert rows(store, "SELECT count(*) FROM post_picture") == [(2,)]
    before = snapshot(store)
    assert import_paths(store, [tmp_path]).known == 3
    assert snapshot(store) == before
    assert list((store.settings.home / "unpacked").iterdir()) == []


def test_a_sheet_in_the_inbox_finds_its_photo_in_an_earlier_zip(store):
    save_zip(store.settings.inbox / "fotos.zip", {"a.jpg": picture(1)})
    assert import_inbox(store).new == 1
    (store.settings.inbox / "rows.csv").write_text(FILES["export\\rows.csv"])
    import_inbox(store)
    assert rows(store, "SELECT source FROM post JOIN post_picture ON id = post_id") == [("sheet",)]


def test_no_entry_lands_outside_its_folder(tmp_path):
    names = ["../../../up.txt", "..\\..\\back.txt", f"{tmp_path}/absolute.txt"]
    packed = save_zip(tmp_path / "a.zip", dict.fromkeys(names, "x"))
    with UnpackedZips(tmp_path / "unpacked") as unpacked:
        folder = unpacked.unpack(packed)
        assert [file.is_relative_to(folder) for file in tmp_path.rglob("*.txt")] == [True] * 3
    assert list(tmp_path.rglob("*.txt")) == []


def test_what_a_killed_run_unpacked_goes_but_not_a_running_ones(tmp_path):
    with UnpackedZips(tmp_path / "unpacked") as unpacked:
        folder = unpacked.unpack(save_zip(tmp_path / "a.zip", {"a": "x"}))
        remove_abandoned(tmp_path / "unpacked")
        assert (folder / "a").exists()
    folder.mkdir(parents=True)
    remove_abandoned(tmp_path / "unpacked")
    assert list((tmp_path / "unpacked").iterdir()) == []


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_ZIP_BYTES", 10, "unpacks to over"),
        ("MAX_ZIP_ENTRIES", 2, "over 2 files"),
        ("MAX_DEPTH", 0, "deep in each other"),
        ("_FREE_BYTES_KEPT", 10**18, "no room"),
    ],
)
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value, cause):
    monkeypatch.setattr(zips, limit, value)
    posts, (refusal,) = read(save_zip(tmp_path / "a.zip", FILES))
    assert (posts, cause in refusal) == ([], True)


def test_a_cut_zip_is_refused_and_an_inner_one_is_read(tmp_path):
    inner = save_zip(tmp_path / "a.zip", {"posts.json": json.dumps([item()])}).read_bytes()
    outer = save_zip(tmp_path / "b.zip", {"whole.zip": inner, "cut.zip": inner[:-30]})
    (post,), (refusal,) = read(outer)
    assert post.file == f"{outer}/whole.zip/posts.json"
    assert "damaged, cut short" in refusal
