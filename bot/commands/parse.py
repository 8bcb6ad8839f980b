"""Read `COMMAND name:value ... trailing text`, as typed in Slack and at the terminal's prompt.

Shell rules do not fit: people type apostrophes, phones curl quotes, and mentions hold spaces.
"""

import difflib
import re
from collections.abc import Iterable, Mapping

from bot.commands.definition import Command
from bot.errors import UserError

DASHES = "‐‑‒–—―−"
PLAIN_DASHES = str.maketrans(dict.fromkeys(DASHES + "_", "-"))
LONGEST_NAME = 40

WORD = re.compile(r"(?:<[^<>\s][^<>]*>|\S)+")
NAME = re.compile(rf"([-{DASHES}]*[^\W\d][\w\-{DASHES}]{{0,{LONGEST_NAME}}})[:：](?!//)")
# A quote closes only at the end of a word, so `'don't stop'` is one value.
QUOTED = re.compile(r"""(?:["“”„«].*?["“”»]|['‘’‚].*?['‘’])(?!\S)""", re.DOTALL)


def parse(text: str, commands: Mapping[str, Command], prefix: str) -> tuple[Command, dict[str, str]]:
    """The command, and its values by option name. `prefix` is what users type before a command."""
    command, rest = _command(text, commands, prefix)
    try:
        return command, _values(rest, command)
    except UserError as mistake:
        raise UserError(f"{mistake} For example: {prefix}{command.example}") from None


def _command(text: str, commands: Mapping[str, Command], prefix: str) -> tuple[Command, str]:
    words = text.split(maxsplit=2) or ["help"]
    first, both = _spelled(words[0]), " ".join(map(_spelled, words[:2]))
    for name, length in ((both, 2), (both.replace(" ", "-"), 2), (first, 1)):
        if name in commands:
            return commands[name], "".join(text.split(maxsplit=length)[length:])

    if group := [name for name in commands if name.startswith(f"{first} ")]:
        nearest = _nearest(both, group) if len(words) > 1 else group[0]
        problem = f"{first} goes on with one of: {', '.join(name.split()[1] for name in group)}."
    else:
        nearest = max(commands, key=lambda name: _likeness(name, first, both))
        problem = f"There is no command “{first}”; the nearest is {nearest}."
    raise UserError(f"{problem} For example: {prefix}{commands[nearest].example}")


def _values(text: str, command: Command) -> dict[str, str]:
    options = {option.name: option for option in command.options}
    takes_text = "text" in options
    spans: dict[str, tuple[int, int]] = {}
    switches: dict[str, str] = {}
    current = ""  # the option that the next word belongs to
    position = 0

    def claim(name: str) -> str:
        if name in spans or name in switches:
            raise UserError(f"{name} is given twice; give it once, in quotes if it has several words.")
        return name

    while word := WORD.search(text, position):
        start, position = word.span()
        waiting = current and current not in spans
        label = NAME.match(word[0])
        if label and _opens_option(label, command, in_text="text" in spans):
            if waiting:
                break
            current = claim(_spelled(label[1]))
            start += label.end()
            if start == position:
                continue
        elif not waiting:
            switch = options.get(_spelled(word[0]))
            if switch and switch.type is bool and "text" not in spans:
                switches[claim(switch.name)], current = "true", ""
                continue
            if not current and not takes_text:
                raise UserError(_stray(word[0], command))
            current = current or claim("text")

        if current in spans:
            spans[current] = spans[current][0], position
            continue
        if quoted := QUOTED.match(text, start):
            position = quoted.end()
        elif current != "text" and text[start] in '"“„':
            raise UserError(f"The quote after {current}: is never closed.")
        spans[current] = start, position
        if takes_text and current != "text":
            current = ""

    if current and current not in spans:
        raise UserError(f"{current}: needs a value after it.")
    return {name: _unquoted(text[start:end]) for name, (start, end) in spans.items()} | switches


def _opens_option(label: re.Match[str], command: Command, *, in_text: bool) -> bool:
    """Whether `word:` names an option. If not, it is a typing mistake, or its colon is only punctuation."""
    name, names = _spelled(label[1]), [option.name for option in command.options]
    has_value = label.end() < len(label.string)
    if in_text:
        return has_value and name in names
    if name in names:
        return True
    named = [other for other in names if other != "text"]
    if (has_value and named and named == names) or difflib.get_close_matches(name, named, cutoff=0.65):
        raise UserError(f"{command.name} has no option “{name}”; the nearest is {_nearest(name, named)}.")
    return False


def _stray(word: str, command: Command) -> str:
    if not command.options:
        return f"{command.name} takes no options."
    names = ", ".join(f"{option.name}:" for option in command.options)
    return f"“{word[:LONGEST_NAME]}” needs an option's name before it ({names})."


def _unquoted(value: str) -> str:
    quoted = QUOTED.match(value)
    return value[1:-1] if quoted and quoted.end() == len(value) else value


def _spelled(word: str) -> str:
    """A command's or an option's name, without what a phone or a shell habit did to it."""
    return word[:LONGEST_NAME].lower().translate(PLAIN_DASHES).lstrip("-/")


def _nearest(typed: str, names: Iterable[str]) -> str:
    return max(names, key=lambda name: _ratio(typed, name))


def _likeness(name: str, first: str, both: str) -> float:
    # `join` alone is nearest to `privacy join`.
    return max(_ratio(first, name.split()[-1]), _ratio(both, name))


def _ratio(typed: str, name: str) -> float:
    return difflib.SequenceMatcher(None, typed, name).ratio()
