"""`myna init` and `myna doctor`."""

import os
from pathlib import Path

import bot
from bot import config
from bot.cli.serve import PLATFORMS, adapter, configured
from bot.commands.myna import Myna
from bot.corpus.platform import Place
from bot.errors import Unavailable, UserError
from bot.platforms.terminal import screen
from bot.store.database import Database
from bot.store.transfer import damage

EXAMPLE = Path(bot.__file__).with_name("config.example.toml")

Finding = tuple[str, str]  # what was checked, and the problem with its fix if there is one


def _write_config(path: Path) -> None:
    try:
        # It will hold tokens.
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(EXAMPLE.read_bytes())
        print(f"Wrote {path}.")
    except FileExistsError:
        print(f"{path} exists already, and stays as it is.")
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None


async def init() -> bool:
    _write_config(config.config_path())
    settings = config.load()
    for name in list(configured(settings)) or PLATFORMS:
        print("", await adapter(name).setup_steps(settings), sep="\n")
    print("\nThen myna doctor checks it all, and myna run starts the bot.")
    return True


async def doctor(settings: config.Settings) -> bool:
    names = list(configured(settings))
    channels: dict[str, list[Place]] = {name: [] for name in names}
    try:
        async with Myna.open(settings) as myna:
            findings = await _check_store(settings, myna.corpus.database)
            channels = {name: await myna.corpus.channels(name) for name in names}
    except UserError as error:
        findings = [("The store and its key", str(error))]
    except Unavailable as fault:
        findings = [("The store", f"{fault.for_operator} Check data_dir or database_url, space and rights.")]
    for name in names:
        findings += await adapter(name).diagnose(settings, channels[name])
    if not names:
        findings.append(
            ("A chat platform", "No token is set; myna init shows the steps. The terminal needs none.")
        )
    for subject, problem in findings:
        print(screen.safe(f"FIX {subject}: {problem}" if problem else f"ok  {subject}"))
    return not any(problem for _, problem in findings)


async def _check_store(settings: config.Settings, database: Database) -> list[Finding]:
    broken = await damage(database)
    findings = [
        (f"The store at {database.url.database}", broken and f"It is damaged ({broken}); restore a backup.")
    ]
    exposed = os.name == "posix" and not settings.secret_key and database.key_file.stat().st_mode & 0o077
    return [
        *findings,
        ("The key", f"Others can read it; run chmod 600 {database.key_file}" if exposed else ""),
    ]
