"""Commands on a machine whose locale is Portuguese."""

import re

import pytest
from typer.testing import CliRunner

from physalia_etl.cli import app
from physalia_etl.errors import UserError
from physalia_etl.pictures import UnreadablePictureError, open_picture, read_picture
from physalia_etl.pipeline.collect.imports import import_paths
from physalia_etl.sources.sheets.column_map import load_map
from physalia_etl.store.pictures import decoding
from physalia_etl.tabular.coordinates import parse_utm
from physalia_etl.words.phrases import set_language
from tests.driving import command, rows
from tests.sources.cameras import save_photo

SHEET = """link;data;local;legenda;vento
https://www.instagram.com/p/Post0000001/;15/01/2024;Guaratuba, PR;Caravela na areia;sul
https://www.instagram.com/p/Post0000002/;{day};Guaratuba, PR;Outra caravela;leste
"""
FAULT = "linha 3: a coluna data contém '31/02/2024': não é uma data"


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_MESSAGES", "pt_BR.UTF-8")
    path = tmp_path / "praias.csv"
    path.write_text(SHEET.format(day="31/02/2024"), "utf-8")
    return path


def printed(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    return " ".join(result.stdout.split())


def test_a_dry_run_names_bad_rows_and_unused_columns(sheet):
    result = command("run", "--dry-run", sheet)
    assert f"Ilegível: {sheet}, {FAULT}" in result.stderr
    assert "estas colunas não são usadas: 'vento'" in result.stderr
    assert "Novos: 1 + já conhecidos: 0 + recusados: 1 = total: 2." in result.stdout


def test_an_error_keeps_its_exit_code(sheet):
    result = command("run", sheet.with_name("outra.csv"), status=1)
    assert result.stderr.startswith("Erro: O arquivo ou a pasta ")


def test_output_for_programs_stays_the_same(sheet, monkeypatch):
    lines = '{"caption": "Guaratuba"}\n{"lat": "x", "lon": 1}\n'
    line = ["locate", "-"]
    in_portuguese = CliRunner().invoke(app, line, input=lines).stdout
    monkeypatch.setenv("LC_MESSAGES", "C")
    assert "not a latitude" in in_portuguese
    assert in_portuguese == CliRunner().invoke(app, line, input=lines).stdout


def test_status_and_explain_keep_the_values_of_sql(sheet, store):
    set_language("pt")
    import_paths(store, [sheet])
    status = printed("status")
    assert "pending enrich 1 Falta ler local e data" in status
    assert FAULT in status
    explained = printed("explain", "Post0000001")
    assert "Resultado pending, enrich Regra O post ainda não passou pela etapa enrich." in explained


def test_a_row_refused_in_one_language_is_mended_in_the_other(sheet, store):
    set_language("pt")
    import_paths(store, [sheet])
    assert rows(store, "SELECT position FROM unreadable_record") == [("row 3",)]
    set_language("en")
    sheet.write_text(SHEET.format(day="21/02/2024"), "utf-8")
    result = import_paths(store, [sheet])
    assert (result.new, result.known) == (1, 1)
    assert rows(store, "SELECT position FROM unreadable_record") == []


def test_the_picture_decoder_speaks_the_language_of_its_command():
    set_language("pt")
    with pytest.raises(UnreadablePictureError, match="não é uma foto"):
        decoding.decode_apart(b"text")


def test_no_english_of_a_library_or_of_the_system_is_in_an_error_about_a_file(tmp_path):
    set_language("pt")
    photo, columns = save_photo(tmp_path / "a.jpg", 1), tmp_path / "a.toml"
    photo.write_bytes(photo.read_bytes()[:-300])
    columns.write_text('caption = "Legenda"')
    faults = {
        "danificada ou incompleta": lambda: open_picture(photo, 64),
        "É uma pasta": lambda: read_picture(tmp_path),
        "não existe": lambda: load_map(tmp_path / "b.toml"),
        "sob .columns.": lambda: load_map(columns),
        "fora dos limites": lambda: parse_utm("61", 493311, 7404324),
    }
    for words, read in faults.items():
        with pytest.raises((UserError, ValueError), match=words) as raised:
            read()
        assert not re.search(r" (is|not|of|file) ", str(raised.value))
