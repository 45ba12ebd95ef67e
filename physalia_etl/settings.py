"""Settings, from `PHYSALIA_*` variables and then `config.toml` in the data home."""

import os
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from platformdirs import user_data_path
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    EnvSettingsSource,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)
from rapidfuzz.distance import OSA

from physalia_etl.errors import UserError

# What people guess a setting is called, where that is no slip of the finger.
_GUESSES = {
    "home": ("data_home",),
    "database_url": ("db_url", "postgres_url"),
    "fetch": ("no_fetch",),
    "language": ("idioma",),
    "instagram.hashtags": ("hashtags",),
}


# What the data home holds of people's data and of secrets. A public page may lie beside these.
_PRIVATE = (
    "airflow backups bundles evaluation.html inbox instagram-cookies.json photos postgres "
    "reference review_token training unpacked"
)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class InstagramSettings(Section):
    hashtags: tuple[str, ...] = (
        "caravelaportuguesa",
        "physaliaphysalis",
        "aguaviva",
        "cnidario",
        "cnidarios",
        "cnidário",
        "cnidários",
    )
    requests_per_day: int = Field(default=300, ge=1)
    cooldown_hours: float = Field(default=12, gt=0, le=24 * 365)
    history_days: int = Field(default=30, ge=1, le=36_500)
    routes: tuple[Literal["official", "sections", "graphql"], ...] = Field(
        default=("official", "sections", "graphql"), min_length=1
    )
    access_token: SecretStr | None = None
    user_id: int | None = Field(default=None, ge=1)

    @field_validator("routes")
    @classmethod
    def _each_once(cls, routes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(routes))

    @field_validator("access_token")
    @classmethod
    def _fits_in_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        text = token.get_secret_value().strip() if token else ""
        if not re.fullmatch(r"[!-~]*", text):
            raise ValueError("it holds a space or another sign that no token has; copy it again")
        return SecretStr(text) if text else None

    @field_validator("hashtags")
    @classmethod
    def _as_instagram_spells_them(cls, tags: tuple[str, ...]) -> tuple[str, ...]:
        spelt = [unicodedata.normalize("NFC", tag).strip().lstrip("#").lower() for tag in tags]
        for tag in spelt:
            if not re.fullmatch(r"\w{1,100}", tag):
                raise ValueError(f"{tag!r} is not one hashtag of letters, digits and _")
        return tuple(dict.fromkeys(spelt))

    @model_validator(mode="after")
    def _leaves_each_tag_a_request(self) -> Self:
        if self.requests_per_day < 2 * len(self.hashtags):
            raise ValueError("requests_per_day must be at least twice the number of hashtags")
        return self

    @model_validator(mode="after")
    def _suits_the_official_search(self) -> Self:
        if self.access_token and not self.user_id:
            raise ValueError("access_token needs user_id, the id of its Instagram account")
        if self.access_token and len(self.hashtags) > 30:
            raise ValueError("Meta's search allows 30 hashtags in a week, so list at most 30")
        return self


class INaturalistSettings(Section):
    enabled: bool = False


class ModelSettings(Section):
    """`folder` holds the pretrained networks, and `cache` their conversions for OpenVINO."""

    folder: Path | None = None
    cache: Path | None = None
    runtime: Literal["openvino", "torch"] = "openvino"
    cascade: bool = True
    device: Literal["auto", "cpu", "cuda"] = "auto"


class EventSettings(Section):
    """Records within `distance_km` and `gap_days` are one event, which lasts up to `max_days`."""

    distance_km: float = Field(default=25, gt=0, le=500)
    gap_days: int = Field(default=2, ge=0, le=30)
    max_days: int = Field(default=7, ge=2, le=90)


class WatchList(Section):
    """Who is warned of which events. Without `states` it is the whole coast."""

    states: tuple[str, ...] = ()
    observers: int = Field(default=3, ge=1)
    animals: int = Field(default=100, ge=1)
    stings: int = Field(default=10, ge=1)
    anonymous_records: int = Field(default=10, ge=1)
    alert_url: SecretStr | None = None

    @field_validator("states", mode="before")
    @classmethod
    def _one_or_several(cls, states: object) -> object:
        return states.split(",") if isinstance(states, str) else states


class DatasetSettings(Section):
    """How a Darwin Core Archive describes itself. `aphia_ids` are WoRMS's, by taxon name."""

    title: str | None = None
    abstract: str | None = None
    publisher: str | None = None
    contact_name: str | None = None
    contact_email: str | None = None
    citation: str | None = None
    licence: Literal["CC0", "CC-BY", "CC-BY-NC"] | None = None
    institution_code: str | None = None
    identified_by: str | None = None
    basis_of_record: Literal["MachineObservation", "HumanObservation"] = "MachineObservation"
    aphia_ids: dict[str, int] = {}

    @field_validator("*", mode="before")
    @classmethod
    def _tidy(cls, value: object) -> object:
        """Text pasted from a document can hold characters that XML forbids. Blank is unset."""
        if not isinstance(value, str):
            return value
        return " ".join("".join(filter(str.isprintable, word)) for word in value.split()) or None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PHYSALIA_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    home: Path
    database_url: SecretStr | None = None
    language: Literal["pt", "en"] | None = None
    fetch: bool = True
    batch_size: int = Field(default=256, ge=1, le=10_000)
    alert_url: SecretStr | None = None
    watch: tuple[WatchList, ...] = ()
    site_folder: Path | None = None
    hourly: bool = False
    retention_days: int | None = Field(default=None, ge=1)
    backups_kept: int = Field(default=4, ge=1)
    airflow_port: int = Field(default=8080, ge=1, le=65_535)
    review_port: int = Field(default=8765, ge=0, le=65_535)
    instagram: InstagramSettings = InstagramSettings()
    inaturalist: INaturalistSettings = INaturalistSettings()
    models: ModelSettings = ModelSettings()
    events: EventSettings = EventSettings()
    dataset: DatasetSettings = DatasetSettings()

    @field_validator("language", mode="before")
    @classmethod
    def _without_country(cls, language: object) -> object:
        return re.split("[-_]", language.lower())[0] if isinstance(language, str) else language

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        file = Path(init_settings()["home"], "config.toml")
        written = _read_config(file) if file.exists() else {}
        assert isinstance(env_settings, EnvSettingsSource)
        env_settings.env_vars = {
            name: value for name, value in env_settings.env_vars.items() if not _is_link(value)
        }
        return init_settings, env_settings, InitSettingsSource(settings_cls, written)

    @property
    def photos(self) -> Path:
        return self.home / "photos"

    @property
    def bundles(self) -> Path:
        return self.home / "bundles"

    @property
    def inbox(self) -> Path:
        return self.home / "inbox"

    @property
    def evaluation_page(self) -> Path:
        """It shows the captions and pictures of mistakes, and `evaluate` makes it anew."""
        return self.home / "evaluation.html"


def _read_config(file: Path) -> dict[str, object]:
    try:
        written = tomllib.loads(file.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{file} is not TOML in UTF-8: {error}. Correct it and retry.") from None
    if "home" in written:
        raise UserError(f"{file} cannot move its own folder. Remove `home`, and set PHYSALIA_HOME.")
    has_token = "access_token" in str(written.get("instagram"))
    if (
        has_token or written.keys() & {"database_url", "alert_url", "watch"}
    ) and file.stat().st_mode & 0o077:
        # A container may mount it read-only.
        with suppress(OSError):
            file.chmod(0o600)
    return written


def _is_link(value: str | None) -> bool:
    """For a service named physalia-review, Kubernetes sets PHYSALIA_REVIEW_PORT to its address."""
    return str(value).startswith("tcp://")


def _names(model: type[BaseModel] = Settings, section: str = "") -> Iterator[str]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, Section):
            yield from _names(type(field.default), f"{name}.")
        else:
            yield section + name


def _variable(name: str) -> str:
    return f"PHYSALIA_{name.replace('.', '__').upper()}"


def _meant(typed: str, prefix: str = "") -> str | None:
    """The setting that a name is a slip for: two wrong letters, or one in a short name."""
    letters = re.sub(r"[\W_]", "", typed.lower())
    near = [
        (slips, name)
        for name in _names()
        for spelling in (re.sub(r"[._]", "", one) for one in (name, *_GUESSES.get(name, ())))
        if (slips := OSA.distance(letters, prefix + spelling)) <= (2 if len(spelling) > 7 else 1)
    ]
    return min(near)[1] if near else None


def _refuse_misspelt_variables() -> None:
    """A name that is like no setting's, or stands beside the right one, is another program's."""
    given = [name for name, value in os.environ.items() if value and not _is_link(value)]
    # Pydantic takes its variables in any letter case, but the home is read before it starts.
    read = {name.upper() for name in given if name.upper() != "PHYSALIA_HOME"}.union(given)
    # No setting is a host, though each port's name is two letters from one.
    for typed in (name for name in given if not name.upper().endswith("_HOST")):
        name = _meant(typed.upper().replace("_ETL_", "_"), prefix="physalia")
        if name and _variable(name) not in read:
            raise UserError(
                f"The variable {typed} is not a setting. Rename it {_variable(name)}, or unset it."
            )


def _described(error: ValidationError) -> Iterator[str]:
    """Pydantic's own message repeats the value, which may be a password."""
    for fault in error.errors():
        typed = ".".join(map(str, fault["loc"]))
        if fault["type"] != "extra_forbidden":
            yield f"{typed}: {fault['msg']}"
        elif name := _meant(typed) or _meant(str(fault["loc"][-1])):
            where = "" if "." in name or "." not in typed else ", above the first [section]"
            yield f"{typed} does not exist; the nearest is {name}{where}"
        else:
            yield f"{typed} does not exist; docs/settings.md lists those that do"


def data_home() -> Path:
    home = Path(os.environ.get("PHYSALIA_HOME") or user_data_path("physalia-etl"))
    return home.expanduser().absolute()


def _keep_private(home: Path) -> None:
    """Close what `mkdir` or a copy left open to everyone.

    Sharing with a group alone is a choice, and so is a link to a folder elsewhere.
    """
    for path in (home / name for name in _PRIVATE.split()):
        # It may not exist yet, or be mounted read-only.
        with suppress(OSError):
            if not path.is_symlink() and (mode := path.stat().st_mode) & 0o007:
                path.chmod(mode & 0o700)


def load_settings() -> Settings:
    """Read the settings afresh, and create the data home, private to its owner, if it is new."""
    _refuse_misspelt_variables()
    home = data_home()
    file = home / "config.toml"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "inbox").mkdir(mode=0o700, exist_ok=True)
        _keep_private(home)
        return Settings(home=home)
    except OSError as error:
        raise UserError(
            f"Cannot use the data home: {error}. Set PHYSALIA_HOME to a folder you can write to."
        ) from None
    except ValidationError as error:
        faults = ". ".join(_described(error))
        raise UserError(
            f"Bad setting: {faults}. Correct it in {file} or in its PHYSALIA_ variable."
        ) from None
    except SettingsError as error:
        raise UserError(f'Bad variable: {error}. Write a list as ["one", "two"].') from None
