"""A command is its handler's signature. Every interface is built from what is collected here."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

from bot.errors import UserError
from bot.reply import Reply

Handler = Callable[..., Awaitable[Reply]]

# What a string stands for. Adapters keep mentions in voices and channels, and turn them into names elsewhere.
Role = Literal["plain", "voice", "voices", "channel", "opening", "keyword"]

LONGEST_TEXT = 4000
SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Upload:
    """A file attached to a command, not yet downloaded."""

    name: str
    size: int
    save: Callable[[Path], Awaitable[object]]


@dataclass(frozen=True)
class About:
    """The part of an option that its type does not say."""

    help: str
    role: Role = "plain"
    low: int = 0
    high: int = 0
    terminal_high: int = 0  # where the operator may ask for more than a member
    terminal_only: bool = False


@dataclass(frozen=True)
class Option:
    name: str  # as users type it: `min-words`, `from`
    parameter: str  # as the handler spells it: `min_words`, `from_`
    type: type  # str, int, float, bool or Upload
    choices: tuple[str, ...]
    required: bool
    about: About

    def read(self, value: object, *, terminal: bool) -> object:
        """The value in its proper type, whether it came typed or as text."""
        if self.type is Upload:
            if not isinstance(value, Upload):
                raise UserError("Files cannot be attached here. The operator can load them with myna import.")
            return value
        text = str(value).encode(errors="replace").decode().strip()
        if self.type is bool:
            return SWITCHES[self._choose(text, tuple(SWITCHES))]
        if self.choices:
            return self._choose(text, self.choices)
        if self.type is not str:
            return self._number(text, (terminal and self.about.terminal_high) or self.about.high)
        if len(text) > LONGEST_TEXT:
            raise UserError(f"{self.name} can be at most {LONGEST_TEXT:,} characters long.")
        return text

    def _choose(self, text: str, choices: tuple[str, ...]) -> str:
        if text.lower() not in choices:
            raise UserError(f"{self.name} must be one of: {', '.join(choices)}.")
        return text.lower()

    def _number(self, text: str, high: int) -> object:
        kind = "a whole number" if self.type is int else "a number"
        mistake = UserError(f"{self.name} must be {kind} from {self.about.low:,} to {high:,}.")
        try:
            number = self.type(text.removesuffix("%"))
        except ValueError:
            raise mistake from None
        if not self.about.low <= number <= high:
            raise mistake
        return number


@dataclass(frozen=True)
class Command:
    name: str  # `babble`, or `privacy join` for one of a group
    summary: str
    example: str  # in `name:value` form, without a slash
    options: tuple[Option, ...]
    terminal_options: tuple[Option, ...]  # the same, and those that only the operator has
    handler: Handler
    admin: bool
    private: bool  # its reply is for the asker alone
    chat_only: bool

    def read(
        self, given: Mapping[str, object], spell: Callable[[str], str], *, terminal: bool
    ) -> dict[str, object]:
        """The handler's arguments, from values under their options' names."""
        arguments = {}
        for option in self.terminal_options if terminal else self.options:
            value = given.get(option.name)
            if value is not None and str(value).strip():
                arguments[option.parameter] = option.read(value, terminal=terminal)
            elif option.required:
                raise UserError(f"{self.name} needs {option.name}, as in: {spell(self.example)}")
        return arguments


def command(
    example: str, *, admin: bool = False, private: bool = False, chat_only: bool = False
) -> Callable[[Handler], Command]:
    """Make a command of a handler. The example starts with the command's name."""

    def define(handler: Handler) -> Command:
        name = example[: len(handler.__name__.rstrip("_"))]
        _, *parameters = inspect.signature(handler).parameters.values()
        summary = (handler.__doc__ or "").splitlines()[0]
        options = tuple(map(_option, parameters))
        in_chat = tuple(option for option in options if not option.about.terminal_only)
        return Command(name, summary, example, in_chat, options, handler, admin, private, chat_only)

    return define


def _option(parameter: inspect.Parameter) -> Option:
    kind, about = get_args(parameter.annotation)
    if get_origin(kind) in (Union, UnionType):
        (kind,) = (member for member in get_args(kind) if member is not NoneType)
    choices = get_args(kind)
    return Option(
        name=parameter.name.rstrip("_").replace("_", "-"),
        parameter=parameter.name,
        type=str if choices else kind,
        choices=choices,
        required=parameter.default is parameter.empty,
        about=about,
    )
