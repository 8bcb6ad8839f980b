"""Cutting text into the tokens that a chain moves between, and putting it together again."""

import re
import string
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

Unit: TypeAlias = Literal["words", "punctuation", "letters"]

START, STOP = "$tart", "$top"
GAP = "\t"  # the token for a space where none is implied, as between two Japanese words

_HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_HIRAGANA, _KATAKANA, _THAI = "\u3041-\u309f", "\u30a1-\u30fa\u30fc\u3099\u309a", "\u0e01-\u0e5b"
_WIDE_MARKS = "、。「」『』（），！？：；"
_UNSPACED = _HAN + _HIRAGANA + _KATAKANA + _THAI + _WIDE_MARKS
_PARTICLE = "[はがをにでとのもへ]"
_PIECE = (
    f"[{_HAN}]{{1,4}}(?={_PARTICLE})",  # a Japanese noun
    f"[{_HAN}]{{1,4}}[{_HIRAGANA}]{{1,4}}",  # a Japanese verb and its ending
    f"[{_KATAKANA}]+",
    f"(?<=[{_HAN}{_KATAKANA}]){_PARTICLE}(?![すし])",
    f"[{_HIRAGANA}]{{1,6}}",
    "[เ-ไ]?[ก-ฮ][\u0e30-\u0e3a\u0e45\u0e47-\u0e4e]*",  # a Thai consonant with its vowels and tones
    f"[{_UNSPACED}]",
    f"[^{_UNSPACED} ]+",
    f"(?<=[{_UNSPACED}]) | (?=[{_UNSPACED}])",
)
_OPENERS, _CLOSERS = '([{"“«¿¡', ')]}"”».,;:!?…'
_EDGES = string.punctuation + _WIDE_MARKS + "“”‘«»¿¡…–—"
_MARKER = re.compile(r"\\*\$(?:tart|top)")

# Patterns with these large classes take milliseconds to compile, so `re` compiles them on first use.
_ANY_UNSPACED = f"[{_UNSPACED}]"
_PIECES = "|".join(_PIECE)
_IMPLIED = f"(?<=[{_UNSPACED}{GAP}]) | (?=[{_UNSPACED}{GAP}])"


def is_unspaced(text: str) -> bool:
    """Whether `text` has Japanese, Chinese or Thai in it, which put no spaces between words."""
    return not text.isascii() and max(text) >= "\u0e01" and re.search(_ANY_UNSPACED, text) is not None


def split_words(text: str) -> list[str]:
    """Split at whitespace, and scripts without it into pieces about the size of a word."""
    if text.isascii() or not is_unspaced(text):
        return text.split()
    return [GAP if piece == " " else piece for piece in re.findall(_PIECES, " ".join(text.split()))]


def join_words(tokens: Sequence[str]) -> str:
    text = " ".join(tokens)
    if text.isascii() or not is_unspaced(text):
        return text
    return re.sub(_IMPLIED, "", text).replace(GAP, " ")


def split_punctuation(text: str) -> list[str]:
    """Words, with each mark before or after one as its own token. `don't` and `:)` stay whole."""
    tokens: list[str] = []
    for word in split_words(text):
        rest = word.lstrip(_OPENERS)
        stem = rest.rstrip(_CLOSERS)
        if stem and stem[0] not in ":;=":
            tokens += (*word[: -len(rest)], stem, *rest[len(stem) :])
        else:
            tokens.append(word)
    return tokens


def join_punctuation(tokens: Sequence[str]) -> str:
    words: list[str] = []
    quoted = opened = False
    for token in tokens:
        mark = len(token) == 1
        quoted ^= token == '"'
        opens = quoted if token == '"' else mark and token in _OPENERS
        if words and (opened or (mark and not opens and token in _CLOSERS)):
            words[-1] += token
        else:
            words.append(token)
        opened = opens
    return join_words(words)


def split_letters(text: str) -> list[str]:
    """Letters as a reader counts them, spaces included: an accent or an emoji is never cut."""
    text = " ".join(text.split())
    if text.isascii() and "<" not in text:
        return list(text)
    import regex

    return regex.findall(r"<a?:\w{1,32}:\d{1,20}>|\X", text)


class Tokenizer(NamedTuple):
    split: Callable[[str], list[str]]
    join: Callable[[Sequence[str]], str]
    order: int  # the lowest that reads well
    per_word: tuple[int, int]  # the fewest and most tokens to expect of an average word


_TOKENIZERS = {
    "words": Tokenizer(split_words, join_words, 2, (1, 1)),
    "punctuation": Tokenizer(split_punctuation, join_punctuation, 2, (1, 2)),
    "letters": Tokenizer(split_letters, "".join, 5, (4, 8)),
}


def tokenizer(unit: Unit) -> Tokenizer:
    if unit not in _TOKENIZERS:
        raise ValueError(f"The unit must be words, punctuation or letters, not {unit!r}.")
    return _TOKENIZERS[unit]


def fold(word: str) -> str:
    """`word` without its case and the punctuation around it, unless it is nothing else."""
    return word.casefold().replace("’", "'").strip(_EDGES) or word


def label(token: str) -> str:
    """The name of a token's state. One that is spelled like a marker gets a backslash."""
    return f"\\{token}" if "$t" in token and _MARKER.fullmatch(token) else token
