"""The models that Myna derives from messages, and what each takes from a stored row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from bot.corpus.directory import Directory
from bot.corpus.filter import clean
from bot.store import reading
from bot.store.database import Rows
from bot.store.vault import Vault
from core import Background, Unit, Voice
from core.gibberish import GibberishDetector

if TYPE_CHECKING:
    from core.attribution import Attributor
    from core.speakers import SpeakerLog


class Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


class Mendable(Sized, Protocol):
    @property
    def worn(self) -> bool: ...

    def update(self, added: Any, removed: Sequence[int], /) -> None: ...

    def prepare(self) -> None: ...


M = TypeVar("M", bound=Mendable)
S = TypeVar("S", bound=Sized)


@dataclass(frozen=True)
class Reader:
    """Turns stored rows into the text that may be learned. A better filter thus applies to old messages."""

    vault: Vault
    directory: Directory

    def texts(self, rows: Rows) -> Iterator[tuple[int, int, str]]:
        """Message, voice and text. A message with a blocked phrase is left out whole."""
        unseal, directory = self.vault.open, self.directory
        blocks = directory.blocklist or directory.own_blocklists
        for number, voice, sealed in map(itemgetter(0, 1, 2), rows):
            text = clean(unseal(sealed))
            if text and (not blocks or directory.allows([voice], text)):
                yield number, voice, text


@dataclass(frozen=True, eq=False)
class Kind(Generic[M]):
    """A model of all the selected messages, mended as they change."""

    new: Callable[[], M]
    columns: reading.Columns
    extract: Callable[[Reader, Rows], object]


@dataclass(frozen=True, eq=False)
class SampleKind(Generic[S]):
    """A model of the newest messages, which never changes and is replaced whole."""

    new: Callable[[list[str]], S]
    limit: int


def _texts(reader: Reader, rows: Rows) -> dict[int, str]:
    return {number: text for number, _, text in reader.texts(rows)}


def _signed_texts(reader: Reader, rows: Rows) -> dict[int, tuple[int, str]]:
    return {number: (voice, text) for number, voice, text in reader.texts(rows)}


def _turns(reader: Reader, rows: Rows) -> list[tuple[int, int, int, int, int, int, bool]]:
    return [
        (number, voice, hash((room, thread)), time, hash((room, key)), hash((room, to)) if to else 0, gap)
        for number, voice, room, thread, time, key, to, gap, *_ in rows
    ]


def _speaker_log() -> "SpeakerLog":
    from core.speakers import SpeakerLog  # SciPy takes longer to load than a babble to make

    return SpeakerLog()


def _attributor() -> "Attributor":
    from core.attribution import Attributor

    return Attributor()


VOICES: dict[Unit, Kind[Voice]] = {
    "words": Kind(partial(Voice, "words"), reading.TEXT, _texts),
    "punctuation": Kind(partial(Voice, "punctuation"), reading.TEXT, _texts),
    "letters": Kind(partial(Voice, "letters"), reading.TEXT, _texts),
}
SPEAKERS = Kind(_speaker_log, reading.TURNS, _turns)
AUTHORSHIP = Kind(_attributor, reading.TEXT, _signed_texts)
BACKGROUND = SampleKind(Background, Background.SAMPLE)
GIBBERISH = SampleKind(GibberishDetector, 20_000)
LISTED_GIBBERISH = SampleKind(GibberishDetector, 250_000)  # a persona may be a long list of single names
