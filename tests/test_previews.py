import io

import pytest

from physalia_etl import previews
from physalia_etl.pictures import UnreadablePictureError
from physalia_etl.previews import keeping_previews, open_preview
from scripts.sample import draw_picture


def pixels(file):
    preview = open_preview(file)
    return preview.size, preview.tobytes()


@pytest.fixture
def files(tmp_path):
    for seed in range(3):
        draw_picture(seed, 500 + seed).crop((0, 0, 460, 500 + seed)).save(tmp_path / f"{seed}.jpg")
    return sorted(tmp_path.glob("*.jpg"))


def test_a_kept_preview_is_the_decoded_one_and_leaves_nothing_behind(files, tmp_path):
    decoded = [pixels(file) for file in files]
    with keeping_previews(tmp_path):
        for file in files:
            open_preview(io.BytesIO(file.read_bytes()), kept_as=file)
            file.unlink()
        assert [pixels(file) for file in files] == decoded
        assert list(tmp_path.iterdir()) == []
    with pytest.raises(UnreadablePictureError):
        open_preview(files[0])


def test_past_the_limit_a_picture_is_decoded_again(files, tmp_path, monkeypatch):
    first = pixels(files[0])
    monkeypatch.setattr(previews, "MAX_KEPT_BYTES", len(first[1]))
    with keeping_previews(tmp_path):
        for file in files:
            open_preview(file)
            file.unlink()
        assert pixels(files[0]) == first
        with pytest.raises(UnreadablePictureError):
            open_preview(files[1])


def test_a_folder_that_cannot_be_written_keeps_none(files, tmp_path):
    decoded = pixels(files[0])
    with keeping_previews(tmp_path / "missing"):
        assert pixels(files[0]) == decoded
