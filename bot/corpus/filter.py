"""What of a message is fit to learn. It runs when a model is built, so it applies to old messages too.

Every pattern here takes linear time: it starts at a fixed mark or a word's edge, or its length is bounded.
"""

import re

# Anything that the rules below act on, as seen through SHAPES. Most messages have none of it.
_SHAPES = bytes(
    ord(shape)
    for char in map(chr, range(256))
    for shape in ["0" if char.isdigit() else "a" if char.isalpha() else char if " " <= char <= "~" else "<"]
)
_MARKS = bytes.maketrans(b"<>`|@/\\[", b"<" * 8)
_SHAPES = _SHAPES.translate(_MARKS)

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff]"
)
_COMMAND = re.compile(
    r"\s*(?:[!/%&+;,?=~^\\]{1,2}|\.|-|\$(?!(?:top|tart)\b)|[a-z]{1,2}!)[A-Za-z][\w-]*(?:\s|$)"
)
_ALERT = re.compile(
    r"\b(?:build|pipeline|job|deploy(?:ment)?|workflow|run) #\d+\b.{0,80}?"
    r"\b(?:pass|fail|succe|fixed|broke|error|abort|cancel|unstable|start|finish|complete)"
    r"|^\W{0,3}build (?:passed|failed|failure|succeeded|success(?:ful)?)(?:\W{0,3}$|:| in \d)"
    r"|^\[[\w./:-]{1,80}\] .{0,60}?\b(?:pushed \d+|\d+ new commits?|(?:opened|closed|merged) (?:pull|issue))",
    re.IGNORECASE,
)
_BLOCKS = re.compile(
    r"```.*?(?:```|\Z)"  # code
    r"|^[ \t]*>>> .*|^[ \t]*>(?![.:_<=])[^\n]*"  # quotations
    r"|\|\|.*?\|\|",  # spoilers
    re.DOTALL | re.MULTILINE,
)
_MASKED_LINK = re.compile(r"(!?)\[([^][]{0,200})\]\(<?\w+://[^\s()]{1,2000}\)")
_RAW_MENTION = re.compile(
    r"<(?:[@#!][^\s<>|]{1,80})(?:\|([^<>]{0,80}))?>|</[\w -]{1,80}:\d+>|<t:\d+(?::\w)?>"
)
_PHONE = re.compile(
    r"(?<![\w:.+-])(?!\d{4}-\d\d-\d\d\b)"
    r"(?:\+\d|\(\d{2,4}\)|0\d|\d{3}[ .-]?\d{3}[ .-]?(?=\d{4}\b)|1-\d{3}|\d{3}-(?=\d{4}\b)|\d{9})"
    r"(?:[ .()-]{0,2}\d){0,14}(?![\w:>])"
)
_EMOJI = re.compile(r"<a?:\w{1,32}:\d{1,20}>")
_TOP_LEVEL = (
    "com|org|net|edu|gov|mil|int|info|biz|io|co|gg|me|tv|ly|be|gl|ai|app|dev|xyz|site|online|shop|store|"
    "tech|top|club|link|live|blog|cloud|page|wiki|news|chat|gift|uk|us|eu|de|fr|nl|ru|cn|jp|br|au|ca|ch|"
    "es|se|nz|za|fi|dk|cz|at|ie|kr|tw|mx|ar|pt|tk|fm|cc|ws|ua|tr|vn|onion|example"
)
_ADDRESS = re.compile(
    r"://|\bwww\.|\b(?:mailto|magnet|tel):\S"
    rf"|[^\W_]\.(?:(?:{_TOP_LEVEL})\b|[a-z]{{2,12}}/)"
    r"|[\w+-]@[\w-]{1,63}\.\w"
    r"|\b\d{1,3}(?:\.\d{1,3}){3}\b",
    re.IGNORECASE,
)
_KEY = re.compile(
    r"\b(?:sk|pk|rk|xox[a-z]|xapp|gh[pousr]|github_pat|glpat|hf|npm)[_-][\w-]{12}|\b(?:AKIA|ASIA)[A-Z0-9]{12}"
    r"|(?i:password|passwd|secret|token|api_?key)=\S"
)
_LONG = re.compile(r"[A-Za-z0-9+/=_-]{20,}")
_SWITCH = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}")
# Links in scripts without spaces end where the Latin letters do.
_SUSPECT = re.compile(
    r"(?<![^\s\u0e01-\u0e5b\u3000-\u9fff\uff01-\uff20])[^\s\u0e01-\u0e5b\u3000-\u9fff\uff01-\uff20]{4,}"
)


def clean(text: str) -> str:
    """`text` without links, code, quotations, spoilers and private details; empty if it is not speech."""
    if text.isascii() and text[:1].isalpha() and "!" not in text[1:3]:
        shape = text.encode().translate(_SHAPES)
        if not _NOTABLE.search(shape):
            return text
    return _scrub(text)


_NOTABLE = re.compile(rb"<|[0a]\.[0a]|00|[a0_=+-]{20}|#0|=|a:a|^aaaaa aaaa")


def _scrub(text: str) -> str:
    text = _INVISIBLE.sub("", text)
    if _COMMAND.match(text) or _ALERT.search(text):
        return ""
    text = _BLOCKS.sub(" ", text)
    text = _MASKED_LINK.sub(lambda link: "" if link[1] else link[2], text)
    text = _RAW_MENTION.sub(lambda mention: mention[1] or "", text)
    text = _SUSPECT.sub(lambda word: "" if _is_private(word[0]) else word[0], text)
    text = _PHONE.sub(lambda number: "" if sum(map(str.isdigit, number[0])) >= 7 else number[0], text)
    return " ".join(text.split())


def _is_private(word: str) -> bool:
    """Whether `word` is an address or looks like a key."""
    word = _EMOJI.sub(" ", word)
    if _ADDRESS.search(word) or _KEY.search(word):
        return True
    return any(len(_SWITCH.findall(run)) >= 3 for run in _LONG.findall(word))
