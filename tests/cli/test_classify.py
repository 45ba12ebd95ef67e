import json

from physalia_etl.evidence import MediaClass
from physalia_etl.pictures import MAX_PICTURE_BYTES
from scripts.sample import draw_picture
from tests.driving import command


def test_each_file_gets_a_line_and_a_bad_one_stops_nothing(tmp_path, home):
    draw_picture(1).save(tmp_path / "praia à tarde.jpg")
    draw_picture(1).convert("P").save(tmp_path / "palette", "PNG")
    (tmp_path / "notes.jpg").write_text("not a picture")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "praia à tarde.jpg").read_bytes()[:3000])
    with (tmp_path / "huge.jpg").open("wb") as huge:
        huge.truncate(MAX_PICTURE_BYTES + 1)
    causes = {
        "notes.jpg": "not a picture",
        "cut.jpg": "cut short",
        "gone.jpg": "no such file",
        ".": "a folder",
        "huge.jpg": "smaller copy",
    }
    files = ["./praia à tarde.jpg", *causes, "palette"]

    result = command("classify", *files, cwd=tmp_path, status=1)

    first, *bad, last = lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["file"] for line in lines] == files
    for line in (first, last):
        assert list(line) == ["file", "probability", "media_class", "verdict"]
        assert line["verdict"] == "no"
        assert not MediaClass(line["media_class"]).is_animal
    assert all(causes[line["file"]] in line["error"] for line in bad)
    assert result.stderr == "Error: 5 of 7 files could not be read; see their lines.\n"
    assert [path.name for path in home.iterdir()] == ["inbox"]
