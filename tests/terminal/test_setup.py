import re
import stat
from pathlib import Path

import pytest

from bot import config
from bot.cli.setup import EXAMPLE

ROOT = Path(__file__).parents[2]


def test_init_writes_a_private_config_once_and_prints_the_steps(myna, tmp_path):
    outcome = myna("init")
    assert "discord.com/oauth2" in outcome.output and "socket_mode_enabled" in outcome.output
    path = tmp_path / "config.toml"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert path.read_text() == (ROOT / "config.example.toml").read_text()
    path.write_text("pace = 2\n")
    assert myna("init").code == 0 and path.read_text() == "pace = 2\n"


def test_the_example_names_every_setting_with_a_valid_value(myna, tmp_path):
    settings = re.findall(r"^# (\w+ = .*)", EXAMPLE.read_text(), re.MULTILINE)
    assert {line.split()[0] for line in settings} == set(config.Settings.model_fields)
    (tmp_path / "config.toml").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(settings).encode())
    loaded = config.load()
    assert loaded.discord_shards == (0, 1) and loaded.data_dir == tmp_path / "data"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            'discord_tokn = "hunter2"',
            "discord_tokn in config.toml is not a setting; the nearest is discord_token",
        ),
        ('memory_mb = "hunter2"', "memory_mb is wrong"),
        ('slack_bot_token = "hunter2"', "needs both"),
        ('discord_shards = "0-3"', "below discord_shard_count"),
        ("discord_token = hunter2", "line 1"),
        ('database_url = "mysql://a:hunter2@b/c"', "postgresql://"),
        ('secret_key = "hunter2"', "at least 16"),
    ],
)
def test_a_wrong_setting_is_refused_by_name_and_not_repeated(myna, tmp_path, text, cause):
    (tmp_path / "config.toml").write_text(text + "\n")
    outcome = myna("stats")
    assert outcome.code == 1 and cause in outcome.errors and "hunter2" not in outcome.errors


def test_a_mistyped_variable_is_refused(myna, monkeypatch):
    monkeypatch.setenv("MYNA_DISCORD_TOKN", "x")
    assert "nearest is MYNA_DISCORD_TOKEN" in myna("stats").errors


def test_the_doctor_names_each_fix(sample, tmp_path):
    key = tmp_path / "data" / "secret.key"
    key.chmod(0o644)
    report = sample("doctor").output
    assert "ok  The store" in report and "chmod 600" in report and "myna init" in report
    key.unlink()
    assert "restore" in sample("doctor").output
