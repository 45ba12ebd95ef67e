import io

import pytest
from PIL import Image

from physalia_etl import pictures
from physalia_etl.pictures import UnreadablePictureError, open_picture
from scripts.sample import draw_picture
from tests.sources.cameras import exif, scene


def saved(picture, format, **options):
    file = io.BytesIO()
    picture.save(file, format, **options)
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF", "GIF"])
def test_the_bytes_tell_the_format_and_no_more_is_decoded_than_asked(format):
    picture = open_picture(saved(draw_picture(1, 400), format), min_side=100)
    assert (picture.mode, picture.size) == ("RGB", (100, 100))


def test_a_phone_picture_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert open_picture(saved(Image.new("RGB", (60, 40)), "JPEG", exif=exif), 40).size == (40, 60)


def test_transparency_becomes_white():
    clear = saved(Image.new("RGBA", (8, 8), (0, 0, 0, 0)), "PNG")
    assert open_picture(clear, 8).getpixel((0, 0)) == (255, 255, 255)


def test_sixteen_bit_grey_keeps_its_tones():
    grey = saved(Image.new("I;16", (8, 8), 0x8000), "PNG")
    assert open_picture(grey, 8).getpixel((0, 0)) == (128, 128, 128)


def test_a_cut_file_and_a_web_page_are_refused():
    whole = saved(draw_picture(1), "JPEG").getvalue()
    with pytest.raises(UnreadablePictureError, match="cut short"):
        open_picture(io.BytesIO(whole[: len(whole) // 2]), 32)
    with pytest.raises(UnreadablePictureError, match="not a picture"):
        open_picture(io.BytesIO(b"<html>URL signature expired</html>"), 32)


def test_too_many_pixels_are_refused_before_decoding():
    side = int(pictures.MAX_PICTURE_PIXELS**0.5) + 1
    with pytest.raises(UnreadablePictureError, match="pixels"):
        open_picture(saved(Image.new("1", (side, side)), "PNG"), 32)


def test_a_tag_of_the_wrong_type_does_not_cost_a_turned_picture():
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112], exif[0x010F] = 6, "Phone"
    # The maker's name, which is text, becomes the resolution.
    marked = exif.tobytes().replace(b"\x01\x0f\x00\x02", b"\x01\x1a\x00\x02")
    Image.new("RGB", (40, 20)).save(file, "JPEG", exif=marked, dpi=(72, 72))
    assert open_picture(file, 20).size == (20, 40)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "HEIF"])
def test_no_copy_that_a_page_saves_has_the_originals_metadata(format):
    original, name = io.BytesIO(), b"Maria do Mar"
    scene(1).save(original, format, exif=exif(), xmp=name, comment=name)
    assert name in original.getvalue()
    open_picture(original, 64).save(copy := io.BytesIO(), "JPEG")
    assert name not in copy.getvalue()
    assert not Image.open(copy).getexif()
