"""The keys that the code asks for, and the choice of a language."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

import physalia_etl
from physalia_etl.errors import UserError
from physalia_etl.evidence import MediaClass, PlaceKind, Question, Verdict
from physalia_etl.outcome import RULED_OUT, Outcome
from physalia_etl.settings import load_settings
from physalia_etl.store.collection.effort import Status
from physalia_etl.words.phrases import PHRASES, current_language, say, say_position, set_language

PACKAGE = Path(physalia_etl.__file__).parent
NODES = [node for file in PACKAGE.rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]


def values_of(phrase):
    return {name for _, name, _, _ in Formatter().parse(phrase) if name}


def keys_in(node):
    if isinstance(node, ast.IfExp):
        return keys_in(node.body) + keys_in(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def test_every_phrase_has_both_languages_with_the_same_values():
    for key, (portuguese, english) in PHRASES.items():
        assert portuguese and english, key
        assert set(re.findall("{.*?}", portuguese)) == set(re.findall("{.*?}", english)), key


def test_every_message_is_given_the_values_of_its_phrase():
    calls = [n for n in NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "say"]
    assert len(calls) > 200
    for call in calls:
        given = {keyword.arg for keyword in call.keywords}
        for key in keys_in(call.args[0]):
            needed = values_of(PHRASES[key][0])
            assert needed <= given <= needed | {"n"}, key


def test_keys_that_are_listed_or_put_together_exist():
    texts = [n.value for n in NODES if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    listed = re.compile(r"(explain|fetched|headline|inbox|check|advice|breach)\.\w+")
    maps = (file.read_text("utf-8") for file in (PACKAGE / "sources/sheets/columns").iterdir())
    rows = ("read", "new", "known", "partial", "erased", "refused", "foreign", *Outcome)
    asked = {
        *filter(listed.fullmatch, texts),
        *(f"rule.{fact}" for fact in RULED_OUT),
        *(f"collection.{status}" for status in Status),
        *(f"asked.{question}" for question in Question),
        *(f"place_kind.{kind}" for kind in PlaceKind),
        *(f"explain.{verdict}" for verdict in Verdict),
        *(f"media.{name}" for name in MediaClass),
        *(f"funnel.{name}" for name in rows),
        *(f"format.{title}" for text in maps for title in re.findall('(?m)^title = "(.*)"', text)),
    }
    assert asked - PHRASES.keys() == set()


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({}, "en"),
        ({"LANG": "pt_BR.UTF-8"}, "pt"),
        ({"LANG": "pt_PT", "LC_ALL": ""}, "pt"),
        ({"LANG": "es_AR.UTF-8"}, "en"),
        ({"LANG": "pt_BR.UTF-8", "LC_MESSAGES": "en_GB"}, "en"),
        ({"LC_MESSAGES": "pt_BR", "LC_ALL": "C"}, "en"),
        ({"LC_ALL": "pt_BR", "PHYSALIA_LANGUAGE": "en"}, "en"),
        ({"LC_ALL": "C", "PHYSALIA_LANGUAGE": "pt-BR"}, "pt"),
    ],
)
def test_the_setting_outranks_the_locale(monkeypatch, variables, language):
    for name in ("LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    set_language(load_settings().language)
    assert current_language() == language


def test_another_language_is_refused(monkeypatch):
    monkeypatch.setenv("PHYSALIA_LANGUAGE", "es")
    with pytest.raises(UserError, match=r"language: .*'pt' or 'en'"):
        load_settings()


def test_values_stay_text_and_numbers_follow_the_language():
    set_language("pt")
    assert say("run.datasets", names="{a}|b") == "Conjuntos de dados: {a}|b."
    counts = [say("headline.records", n=n) for n in (1, 1234)]
    assert counts == ["1 registro", "1.234 registros"]


@pytest.mark.parametrize(
    ("position", "portuguese"),
    [
        ("", ""),
        ("row 1200", "linha 1200"),
        ("sheet Sul, 2024", "aba Sul, 2024"),
        ("sheet row 1, row 2, row 7", "aba row 1, row 2, linha 7"),
        ("line 3 post 2", "linha 3 post 2"),
        ("item 3", "item 3"),
    ],
)
def test_a_position_is_shown_in_either_language(position, portuguese):
    assert say_position(position) == position
    set_language("pt")
    assert say_position(position) == portuguese
