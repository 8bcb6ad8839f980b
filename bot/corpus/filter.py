"""What of a message is fit to learn. It runs when a model is built, so it applies to old messages too.

Each pattern takes linear time, and runs only after a far cheaper test has shown that it could match.
"""

import re
import string

_INVISIBLE = re.compile(  # control and direction marks; the joiners of emoji and of Persian stay
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff]"
)
_NOT_SPEECH = re.compile(
    r"```.*?(?:```|\Z)"  # code
    r"|^[ \t]*>(?:>> .*|(?![.:_<=])[^\n]*)"  # quotations, but not >_<
    r"|\|\|.*?\|\|"  # spoilers
    r"|<(?:[@#!][^\s<>|]{1,80}(?:\|[^<>]{0,80})?|/[\w -]{1,80}:\d{1,20}|t:\d{1,20}(?::\w)?)>",  # raw mentions
    re.DOTALL | re.MULTILINE,
)
_MASKED_LINK = re.compile(r"!\[[^][]*\]\([^\s()]*\)|\[([^][]*)\]\(<?\w+://[^\s()]*\)")
_COMMAND_OR_ALERT = re.compile(
    r"\s*(?:[!/?%&+;,=]{1,2}[A-Za-z]|(?!\$top\b|\$tart\b)[-.$][a-z]|[a-z]{1,2}![a-z])[\w-]*(?!\S)"
    r"|\W{0,3}(?i:build (?:passed|failed|failure|succeeded|success(?:ful)?))(?:\W{0,3}$|:| in \d)"
    r"|\[[\w./:-]{1,80}\] .{0,60}?\b(?:pushed \d|\d new commit|(?:opened|closed|merged) (?:pull|issue))"
)
_NUMBERED_ALERT = re.compile(
    r" #(?i:(?:(?<=build #)|(?<=pipeline #)|(?<=job #)|(?<=deploy #)|(?<=run #))\d+\b.{0,80}?"
    r"\b(?:pass|fail|succe|fixed|broke|error|abort|cancel|unstable|start|finish|complete))"
)
_ADDRESS = re.compile(
    r"\.(?<=\w\.)(?:"
    r"(?!js|ts|py|rb|cs|go|rs|sh|md|gz|db)[a-z]{2}\b"  # a country, unless it is more likely a file's type
    r"|(?:com|org|net|edu|gov|mil|int|info|biz|app|dev|xyz|site|online|shop|store|tech|top|club|link|live"
    r"|blog|cloud|page|wiki|news|chat|gift|onion|example)\b"
    r"|[a-z]{2,12}/|(?<=\bwww\.)|(?<=\d\.)\d{1,3}\.\d{1,3}\.\d)"
    r"|@(?<=[\w+-]@)[\w-]{1,63}\.\w",
    re.IGNORECASE,
)
_KEY = re.compile(
    r"\b(?:(?:sk|pk|rk|xox[a-z]|xapp|gh[pousr]|github_pat|glpat|hf)[_-][\w-]{12}|A[KS]IA[A-Z0-9]{12})"
    r"|(?i:password|passwd|secret|token|api_?key)=\S"
)
_LONG = re.compile(r"[A-Za-z0-9+/=_-]{20,}")
_SWITCH = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}")
_EMOJI = re.compile(r"<a?:\w{1,32}:\d{1,20}>")
_LATIN = re.compile("[^\u0e01-\u0e5b\u3000-\u9fff\uff01-\uff20]+")  # where no space ends a link
_SEVEN_DIGITS = re.compile(r"[0-9](?:[ .()-]{0,2}[0-9]){6}")
_PHONE = re.compile(
    r"(?=[\d+(])(?<![\w+])(?<!\d[.:-])"
    r"(?=\+\d|\(\d{2,4}\)|0\d|1[ .-]\d{3}[ .-]\d{3}"
    r"|\d{3}[ .-]?\d{3}[ .-]?\d{4}|\d{3}-\d{4}|\d{4,5}[ -]?\d{5})"
    r"[+(]?\d(?:[ .()-]{0,2}\d){6,18}(?![\w>])",
    re.ASCII,
)

# A message's shape has "a" for a letter, "0" for a digit and "<" for any mark that calls for a closer look.
_LETTERS = (string.ascii_letters + "_-+/").encode() + bytes(range(128, 256))
_MARKS = b">`|]" + bytes(range(32)) + b"\x7f"
_SHAPE = bytes.maketrans(
    _LETTERS + string.digits.encode() + _MARKS, b"a" * len(_LETTERS) + b"0" * 10 + b"<" * len(_MARKS)
)


def clean(text: str) -> str:
    """`text` without links, code, quotations, spoilers and private details; empty if it is not speech."""
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
    shape = text.encode().translate(_SHAPE).decode()
    if "<" in shape:
        text = _NOT_SPEECH.sub(" ", _INVISIBLE.sub("", text))
        text = " ".join(_MASKED_LINK.sub(r"\1", text).split())
        shape = text.encode().translate(_SHAPE).decode()
    if _COMMAND_OR_ALERT.match(text) or ("#" in text and _NUMBERED_ALERT.search(text)):
        return ""
    digits = shape.count("0") if "0" in shape else 0
    if (
        ("." in shape and (".a" in shape or "@" in shape or (digits >= 4 and shape.count(".0") >= 3)))
        or (":" in shape and "://" in text)
        or "=" in shape
        or "a" * 15 in (shape.replace("0", "a") if digits else shape)
    ):
        words = [
            _public(word) if len(word) >= 15 or "." in word or "=" in word or "/" in word else word
            for word in text.split()
        ]
        text = " ".join(filter(None, words))
    if digits >= 7 and _SEVEN_DIGITS.search(text):
        text = " ".join(_PHONE.sub(" ", text).split())
    return text.strip()


def _public(word: str) -> str:
    """`word`, unless it is an address or looks like a key."""
    if word.isascii():
        return "" if _is_private(word) else word
    return _LATIN.sub(lambda part: "" if _is_private(part[0]) else part[0], word)


def _is_private(word: str) -> bool:
    if "://" in word or ("." in word and _ADDRESS.search(word)):
        return True
    if len(word) < 15 and "=" not in word:
        return False
    word = _EMOJI.sub(" ", word)
    return bool(_KEY.search(word)) or any(len(_SWITCH.findall(run)) >= 3 for run in _LONG.findall(word))
