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
        ('databse_url = "postgresql://me:secret@db/x"', "databse_url"),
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
