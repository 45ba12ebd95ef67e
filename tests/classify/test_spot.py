import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from physalia_etl.classify.spot import find_spot
from physalia_etl.classify.views import Views

SAND, SEA, VIOLET = (215, 195, 160), (40, 120, 190), (130, 90, 210)


def beach(size=(224, 224), spot=None, colour=VIOLET):
    picture = Image.new("RGB", size, SAND)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, size[0], size[1] // 6), SEA)
    if spot:
        pen.ellipse(spot, colour)
    return picture


@given(st.integers(10, 195), st.integers(60, 195), st.integers(6, 18), st.floats(0.6, 1.8))
def test_the_crop_is_a_square_inside_the_picture_around_the_spot(x, y, size, aspect):
    left, top, right, bottom = find_spot(beach(spot=(x, y, x + size, y + size)), aspect)
    assert 0 <= left <= x / 224 < (x + size) / 224 <= right <= 1
    assert 0 <= top <= y / 224 < (y + size) / 224 <= bottom <= 1
    assert (right - left) * aspect == pytest.approx(bottom - top)


@pytest.mark.parametrize(
    "picture",
    [beach(), beach(spot=(99, 99, 120, 120), colour=(120, 70, 20)), beach(spot=(30, 90, 190, 130))],
    ids=["sea alone", "brown", "large"],
)
def test_other_things_are_no_spot(picture):
    assert find_spot(picture, 1) is None


def test_a_spot_is_cut_from_the_full_picture_unless_too_few_pixels_show_it(tmp_path):
    large = beach((1600, 1200), (900, 700, 990, 760))
    large.save(tmp_path / "large.jpg")
    large.reduce(5).save(tmp_path / "small.jpg")
    assert Views(tmp_path / "large.jpg").spot().getpixel((112, 112)) == pytest.approx(VIOLET, abs=6)
    assert Views(tmp_path / "small.jpg").spot() is None


def test_a_piece_of_something_larger_is_no_spot(tmp_path):
    picture = beach((1200, 1200))
    pen = ImageDraw.Draw(picture)
    pen.rectangle((520, 300, 680, 1100), (230, 110, 40))
    pen.ellipse((550, 650, 650, 750), VIOLET)
    picture.save(tmp_path / "piece.jpg")
    assert find_spot(picture.resize((224, 224)), 1) is not None
    assert Views(tmp_path / "piece.jpg").spot() is None


@pytest.mark.parametrize("size", [(1, 1), (1, 3000), (3000, 2)])
def test_a_sliver_has_a_whole_view_and_no_spot(tmp_path, size):
    beach(size).save(tmp_path / "sliver.png")
    views = Views(tmp_path / "sliver.png")
    assert (views.whole().size, views.spot()) == ((224, 224), None)
