"""Plain text: a message a line, or with `prose` a message a sentence."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from bot.importers.files import File
from bot.importers.source import Source, string
from bot.message import Message

_PASSAGE = 20_000  # characters given to the sentence splitter at a time
_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_NEEDLESS_BREAK = re.compile(f"(?<=[{_UNSPACED}])\n(?=[{_UNSPACED}])")
_INSIDE_WORD = re.compile(".[!-~]{2}")


def paragraph_id(title: str, number: int, text: str) -> str:
    """Digits that are the same at each import of a file, and differ from every other paragraph's."""
    key = f"{title}\n{number}\n{text}".encode(errors="surrogatepass")
    return str(int.from_bytes(hashlib.blake2b(key, digest_size=7).digest()))


def read(file: File, prose: bool) -> Source:
    source = Source(file.name, file.title)
    source.messages = _messages(file, source, prose)
    return source


def _messages(file: File, source: Source, prose: bool) -> Iterator[Message]:
    lines = enumerate(map(str.strip, file.lines()), 1)
    paragraphs = (rows for written, rows in groupby(lines, lambda row: bool(row[1])) if written)
    for number, rows in enumerate(paragraphs):
        texts = (line.text for line in source.convert(rows, lambda text: Message("", "", string(text))))
        thread = ""
        for text in _sentences(texts) if prose else texts:
            thread = thread or paragraph_id(source.title, number, text)
            yield Message("", "", text, thread=thread)


def _sentences(lines: Iterable[str]) -> Iterator[str]:
    """One paragraph's sentences, in flat memory even where a whole book is one paragraph."""
    passage = ""
    for line in lines:
        passage += "\n"
        for start in range(0, len(line), _PASSAGE):
            passage += line[start : start + _PASSAGE]
            if len(passage) > _PASSAGE:
                *whole, passage = _split(passage)  # the last sentence may go on
                if len(passage) > _PASSAGE:
                    whole, passage = [*whole, passage], ""
                yield from filter(None, map(str.strip, whole))
    yield from filter(None, map(str.strip, _split(passage)))


def _split(passage: str) -> list[str]:
    from sentencex import segment

    sentences = [""]
    for piece in segment("en", _NEEDLESS_BREAK.sub("", passage).replace("\n", " ")):
        # The splitter also cuts inside words: after the apostrophe of 'Tis, and in "What?--a goose".
        if _INSIDE_WORD.fullmatch(sentences[-1][-2:] + piece[:1]):
            if sentences[-1][-2:-1] != " ":
                sentences[-1] += piece
                continue
            sentences[-1], piece = sentences[-1][:-1], sentences[-1][-1] + piece
        sentences.append(piece)
    return sentences
