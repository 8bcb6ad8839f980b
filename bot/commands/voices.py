"""From what was typed for `who` or `cast` to voices, and what to say when they cannot speak."""

import difflib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, NamedTuple

from bot.commands.context import Context
from bot.commands.definition import About
from bot.corpus.directory import MENTION, Directory
from bot.errors import UserError
from bot.store.communities import VoiceRow
from bot.wording import counted, listed, quoted
from core import START, STOP, NothingNew, Unit, UnknownWord, Voice

Who = Annotated[str | None, About("A member or persona; A+B blends them. Default: everyone.", "voice")]
Splitting = Annotated[Unit, About("What a state of the chain is.")]

EVERYONE = "Everyone"
LARGEST_BLEND = 8
LARGEST_CAST = 12
MARKERS = {START: "(start)", STOP: "(end)"}


class Blend(NamedTuple):
    """One voice, several with equal weight, or none for everyone."""

    voices: Sequence[VoiceRow]
    label: str

    @property
    def ids(self) -> list[int]:
        return [voice.id for voice in self.voices]

    @property
    def personas(self) -> bool:
        return bool(self.voices) and all(voice.persona for voice in self.voices)

    @property
    def avatar(self) -> str:
        return self.voices[0].avatar if len(self.voices) == 1 else ""


async def find_voice(ctx: Context, name: str) -> VoiceRow:
    view = await ctx.view()
    labels = view.directory.labels
    found = view.directory.find(name)
    if len(found) == 1:
        return found[0]
    if found:
        raise UserError(
            f"{quoted(name)} could be {listed([labels[v.id] for v in found], 'or')}; type one of those."
        )
    joining = "" if ctx.operator else f" Members become a voice with {ctx.spell('privacy join')}."
    if MENTION.fullmatch(name.strip()):
        raise UserError(f"That member has not joined, so Myna does not imitate them.{joining}")
    known = {labels[voice].casefold(): labels[voice] for voice in await view.census()}
    near = difflib.get_close_matches(name.casefold()[:80], known, n=3) or list(known)[:5]
    hint = f"try {listed([known[label] for label in near], 'or')}" if near else next_step(ctx)
    raise UserError(f"There is no voice called {quoted(name)}; {hint}.{joining if near else ''}")


def blend_of(directory: Directory, voices: Sequence[VoiceRow]) -> Blend:
    return Blend(voices, " + ".join(directory.labels[voice.id] for voice in voices) or EVERYONE)


async def find_blend(ctx: Context, who: str | None) -> Blend:
    directory = (await ctx.view()).directory
    names = _split(directory, who or "", "+", LARGEST_BLEND)
    if not names and len(ctx.community.roster.voices) == 1:
        (only,) = ctx.community.roster.voices.values()
        if only.persona:
            return blend_of(directory, [only])
    return blend_of(directory, list(dict.fromkeys([await find_voice(ctx, name) for name in names])))


async def find_cast(ctx: Context, cast: str) -> list[Blend]:
    names = _split((await ctx.view()).directory, cast, ",", LARGEST_CAST)
    blends = [await find_blend(ctx, name) for name in names]
    return list({blend.label: blend for blend in blends}.values())


def _split(directory: Directory, text: str, separator: str, most: int) -> list[str]:
    """Names may hold the separator themselves, so the longest known name is taken first."""
    if separator == ",":
        text = re.sub(r">\s*<@", ">,<@", text)  # mentions picked one after another
    parts = text.split(separator)
    names: list[str] = []
    while parts and len(names) <= most:
        spans = range(min(len(parts), 4), 1, -1)
        span = next((n for n in spans if directory.find(separator.join(parts[:n]))), 1)
        name, parts = separator.join(parts[:span]).strip(), parts[span:]
        names += [name] if name else []
    if len(names) > most:
        raise UserError(f"That is too many voices at once; name at most {most}.")
    return names


def next_step(ctx: Context) -> str:
    """What gives Myna more to learn from, as the end of a sentence."""
    roster = ctx.community.roster
    if ctx.operator:
        return "load some messages with myna import PATH"
    if not any(room.enabled for room in roster.channels.values()):
        return f"an admin can choose a channel to learn from with {ctx.spell('train start')}"
    if ctx.person.id not in roster.members:
        return f"add your own voice with {ctx.spell('privacy join')}"
    return "chat some more in a channel that Myna learns from"


def nothing_known(ctx: Context, label: str = EVERYONE) -> UserError:
    source = "" if label == EVERYONE else f" from {label}"
    return UserError(f"Myna knows no messages{source} that it may use here; {next_step(ctx)}.")


def require_text(ctx: Context, directory: Directory, blend: Blend, models: Sequence[Voice]) -> None:
    labels = [directory.labels[voice] for voice in blend.ids] or [blend.label]
    for label, model in zip(labels, models, strict=True):
        if not model.messages:
            raise nothing_known(ctx, label)


@contextmanager
def explained(ctx: Context, label: str, models: Sequence[Voice], *, narrowed: bool = False) -> Iterator[None]:
    """Turn the engine's refusals into sentences that say what to do."""
    try:
        yield
    except UnknownWord as error:
        subject = "Nobody has" if label == EVERYONE else f"{label} has not"
        kind = "phrase" if " " in error.word else "word"
        raise UserError(f"{subject} used the {kind} {quoted(error.word)}; try another word.") from None
    except NothingNew:
        messages, words = sum(m.messages for m in models), sum(m.words for m in models)
        known = f"{counted(messages, 'message')} ({counted(words, 'word')})"
        source = "" if label == EVERYONE else f" by {label}"
        advice = f"ask with fewer options, or {next_step(ctx)}" if narrowed else next_step(ctx)
        if words == messages and models[0].unit != "letters":
            advice = "single words recombine only with unit:letters"
        raise UserError(f"Nothing new can be said from {known}{source} without quoting; {advice}.") from None


def shown(state: str) -> str:
    """A state of a word chain as users read it. A word that looks like a marker stands in quotes."""
    if state in MARKERS:
        return MARKERS[state]
    word = state[1:] if state.lstrip("\\") in MARKERS else state
    return f"“{word}”" if word.strip("“”") in MARKERS.values() else word
