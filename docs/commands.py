"""Write commands.md from the commands' definitions: `python docs/commands.py`."""

from pathlib import Path

from bot.commands import COMMANDS
from bot.commands.definition import Upload

PAGE = Path(__file__).with_suffix(".md")
MARK = "<!-- The rest is written by docs/commands.py. -->\n"


def values(option):
    about = option.about
    if option.type in (int, float):
        more = f" ({about.terminal_high:,} in the terminal)" if about.terminal_high else ""
        return f"{about.low:,} to {about.high:,}{more}"
    return ", ".join(option.choices) or {bool: "true, false", Upload: "a file", str: "text"}[option.type]


def section(command):
    traits = [
        ("Admins only.", command.admin),
        ("Private reply.", command.private),
        ("Chat only.", command.chat_only),
    ]
    yield f"\n### {command.name}\n"
    yield " ".join(
        [command.summary, *(text for text, holds in traits if holds), f"Example: `/{command.example}`"]
    )
    if command.terminal_options:
        yield "\n| Option | Values | Meaning |\n|---|---|---|"
    for option in command.terminal_options:
        notes = " Required." * option.required + " Terminal only." * option.about.terminal_only
        yield f"| `{option.name}` | {values(option)} | {option.about.help}{notes} |"


def page():
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return (
        introduction
        + MARK
        + "".join(f"{line}\n" for command in COMMANDS.values() for line in section(command))
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
