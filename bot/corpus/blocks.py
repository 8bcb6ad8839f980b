"""Words and phrases that are never to be said."""

import unicodedata
from collections.abc import Iterable

import regex

LONGEST_PHRASE = 100
MOST_PHRASES = 500

# Scripts without spaces have no word edges to look for.
_LETTER = r"[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_letter = regex.compile(_LETTER, regex.V1)
_invisible = regex.compile(r"[\p{Cf}\uFE0F]")


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    return _invisible.sub("", unicodedata.normalize("NFKC", text).casefold()).replace("’", "'")


def normalise(phrase: str) -> str:
    """A phrase as it is kept and listed."""
    return " ".join(_fold(phrase).split()).strip("\"'“”‘`.,!? ")


def _pattern(phrase: str) -> str:
    # Punctuation between the words does not make it another phrase.
    words = r"[\W_]+".join(regex.escape(word.strip(",.") or word) for word in phrase.split())
    before = f"(?<!{_LETTER})" if _letter.match(phrase[0]) else ""
    after = f"(?!{_LETTER})" if _letter.match(phrase[-1]) else ""
    return before + words + after


class Blocklist:
    """Finds its phrases as whole words, in any letter case."""

    def __init__(self, phrases: Iterable[str]) -> None:
        # A substring test is far quicker than a pattern, and rules out nearly every message.
        self._phrases = [
            (max(phrase.split(), key=len).strip(",."), regex.compile(_pattern(phrase), regex.V1))
            for phrase in phrases
        ]

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def allows(self, text: str) -> bool:
        if not self._phrases:
            return True
        folded = _fold(text)
        return not any(clue in folded and pattern.search(folded) for clue, pattern in self._phrases)
