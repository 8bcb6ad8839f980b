"""Settings: `config.toml`, overridden by `MYNA_*` variables."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Self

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

from bot.errors import UserError

PREFIX = "MYNA_"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, str_strip_whitespace=True)

    data_dir: Path = user_data_path("myna", appauthor=False)
    database_url: SecretStr | None = None
    secret_key: SecretStr | None = None
    memory_mb: int = Field(default=400, ge=1)
    pace: float = Field(default=1.0, ge=0, le=5)
    discord_token: SecretStr | None = None
    discord_shard_count: int | None = Field(default=None, ge=1)
    discord_shards: tuple[int, ...] | None = None
    slack_bot_token: SecretStr | None = None
    slack_app_token: SecretStr | None = None
    slack_api_url: str = "https://slack.com/api/"
    hacker_news_url: str = "https://hacker-news.firebaseio.com"

    @field_validator("data_dir")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @field_validator("discord_shards", mode="before")
    @classmethod
    def _expand(cls, value: object) -> object:
        if not isinstance(value, str | int):
            return value
        first, _, last = str(value).partition("-")
        return range(int(first), int(last or first) + 1)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if bool(self.slack_bot_token) != bool(self.slack_app_token):
            raise ValueError("Slack needs both slack_bot_token and slack_app_token")
        shards = self.discord_shards
        if shards is not None and not (shards and set(shards) <= set(range(self.discord_shard_count or 0))):
            raise ValueError("discord_shards must be a range such as 0-3, below discord_shard_count")
        return self


def config_path() -> Path:
    return Path(os.environ.get(f"{PREFIX}CONFIG") or "config.toml")


def load() -> Settings:
    """Read and check the settings. No message repeats a value, since it may be a token."""
    values = _from_file(config_path()) | _from_environment()
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise UserError(
            f"The setting {first['loc'][0]} is wrong: {problem}." if first["loc"] else f"{problem}."
        ) from None


def _from_file(path: Path) -> dict[str, object]:
    if not path.exists() and not os.environ.get(f"{PREFIX}CONFIG"):
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UserError(f"{path} cannot be read as TOML in UTF-8: {error}.") from None
    return _known(values, str(path), "")


def _from_environment() -> dict[str, object]:
    values: dict[str, object] = {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and name != f"{PREFIX}CONFIG"
    }
    return _known(values, "the environment", PREFIX)


def _known(values: dict[str, object], source: str, prefix: str) -> dict[str, object]:
    def spell(name: str) -> str:
        return prefix + name.upper() if prefix else name

    for name in values.keys() - Settings.model_fields.keys():
        nearest = difflib.get_close_matches(name.lower(), Settings.model_fields, n=1, cutoff=0)[0]
        raise UserError(f"{spell(name)} in {source} is not a setting; the nearest is {spell(nearest)}.")
    stripped = {name: value.strip() if isinstance(value, str) else value for name, value in values.items()}
    return {name: value for name, value in stripped.items() if value != ""}
