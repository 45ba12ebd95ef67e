import os

import pytest

from physalia_etl.errors import UserError
from physalia_etl.settings import load_settings


def test_a_variable_outranks_the_file_which_outranks_the_default(home, monkeypatch):
    written = 'batch_size = 7\nfetch = true\n[instagram]\nhashtags = ["cnidário"]\n'
    (home / "config.toml").write_text(written, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.setenv("PHYSALIA_FETCH", "false")
    settings = load_settings()
    assert (settings.batch_size, settings.fetch) == (7, False)
    assert settings.instagram.hashtags == ("cnidário",)
    assert not settings.inaturalist.enabled


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("batch_size = 0", "batch_size"),
        ("fetch = ", "line 1"),
        ('databse_url = "postgresql://me:secret@db/x"', "databse_url .* nearest is database_url"),
        ("[instagram]\nfetch = false", "nearest is fetch, above the first"),
        ('hashtags = ["a"]', "nearest is instagram.hashtags"),
        ("colour = 1", "colour does not exist; docs/settings.md"),
        ("[instagram]\nhashtag = []", "instagram.hashtag"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(home, written, cause):
    (home / "config.toml").write_text(written + "\n")
    with pytest.raises(UserError, match=cause) as refusal:
        load_settings()
    assert "secret" not in str(refusal.value)


def test_a_new_home_is_private(tmp_path, monkeypatch):
    monkeypatch.setenv("PHYSALIA_HOME", str(tmp_path / "new"))
    assert load_settings().home.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    ("text", "cause"),
    [('home = "/elsewhere"', "set PHYSALIA_HOME"), ("fetch = " + "[" * 2_000, "is not TOML")],
    ids=["home", "nested"],
)
def test_a_file_that_cannot_take_effect_is_refused(home, text, cause):
    (home / "config.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_settings()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("PHYSALIA_FECTH", "PHYSALIA_FETCH"),
        ("PHYSALIA_NO_FETCH", "PHYSALIA_FETCH"),
        ("PHISALIA_FETCH", "PHYSALIA_FETCH"),
        ("PHYSALIA_ETL_FETCH", "PHYSALIA_FETCH"),
        ("PHYSALIA_DATABSE_URI", "PHYSALIA_DATABASE_URL"),
        ("PHYSALIA_DB_URL", "PHYSALIA_DATABASE_URL"),
        ("PHYSALIA_INATURALIST_ENABLED", "PHYSALIA_INATURALIST__ENABLED"),
        ("PHYSALIA_MODEL__FOLDER", "PHYSALIA_MODELS__FOLDER"),
        ("PHYSALIA_HOEM", "PHYSALIA_HOME"),
        ("physalia_home", "PHYSALIA_HOME"),
    ],
)
def test_a_misspelt_variable_is_refused_with_the_right_name(monkeypatch, typed, meant):
    monkeypatch.delenv(meant, raising=False)
    monkeypatch.setenv(typed, "secret")
    with pytest.raises(UserError, match=f"{typed} is not a setting. Rename it {meant},") as refusal:
        load_settings()
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    "name",
    [
        *(
            "TEST_DATA",
            "REVIEW_HOST",
            "PASSWORD_FILE",
            "HOST",
            "NAME",
            "VERSION",
            "MODEL",
            "TEST_DATABASE_URL",
        ),
        *("PORT", "SERVICE_HOST", "PORT_8080_TCP_ADDR", "ETL_PORT", "DATABASE_PORT", "DB_PORT"),
        *("REVIEW_PORT", "REVIEW_SERVICE_PORT", "AIRFLOW_PORT", "ETL_REVIEW_PORT"),
    ],
)
def test_another_programs_variable_changes_nothing(monkeypatch, name):
    before = load_settings()
    monkeypatch.setenv(f"PHYSALIA_{name}", "tcp://10.0.0.7:80" if "PORT" in name else "x")
    assert load_settings() == before


def test_a_like_name_beside_the_right_one_is_left_alone(monkeypatch):
    monkeypatch.setenv("PHYSALIA_DB_URL", "postgresql://db/x")
    monkeypatch.setenv("physalia_database_url", os.environ["PHYSALIA_DB_URL"])
    assert load_settings().database_url.get_secret_value() == "postgresql://db/x"


def test_secrets_are_private_in_a_home_that_is_not(home):
    home.chmod(0o755)
    (home / "config.toml").write_text('database_url = "postgresql://me:secret@db/x"')
    (home / "config.toml").chmod(0o644)
    load_settings()
    assert {file.name: file.stat().st_mode & 0o077 for file in home.iterdir()} == {
        "config.toml": 0,
        "inbox": 0,
    }


def test_what_mkdir_or_a_copy_left_open_to_everyone_is_closed(home, tmp_path):
    names = ("inbox", "photos", "bundles", "backups", "airflow", "postgres", "reference")
    modes = dict.fromkeys(names, 0o755) | {"training": 0o750, "site": 0o755}
    for name, mode in modes.items():
        (home / name).mkdir()
        (home / name).chmod(mode)
    for name in ("instagram-cookies.json", "review_token", "evaluation.html"):
        (home / name).touch()
        (home / name).chmod(0o644)
    tmp_path.chmod(0o755)
    (home / "unpacked").symlink_to(tmp_path)
    load_settings()
    shared = {path.name for path in home.iterdir() if path.stat().st_mode & 0o077}
    assert shared == {"training", "site", "unpacked"}
