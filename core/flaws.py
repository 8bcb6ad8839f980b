"""What makes a line unfit to post, however well it scores."""

import re
from collections.abc import Sequence

_ANY_MARK = re.compile(r"[][(){}\"“”«»「」『』（）*_~`|']")
_NOT_MARKUP = re.compile(
    r"<a?:\w{1,32}:\d{1,20}>"  # a custom emoji
    r"|(?<![^\s\w])[:;=]['^-]?[][()|*]+(?!\w)"  # a smiley
    r"|(?<!\S)\([:;](?!\S)|\\."
)
_PAIRS = dict(zip("([{“«「『（", ")]}”»」』）", strict=True))
_BRACKET = re.compile(r"[][(){}“”«»「」『』（）]")
# Marks that pair with themselves: one opens at the front of a word, and another closes at the back of one.
_MARK = r"""(?:\*{1,3}|_{1,3}|~~|\|\||"|')"""
_TOGGLE = re.compile(rf"(?P<open>(?<![\w.,!?)]){_MARK}(?=\S))|(?<=\S){_MARK}(?!\w)")


def stretches(tokens: Sequence[str], span: int) -> list[tuple[str, ...]]:
    """Every `span` tokens in a row."""
    return list(zip(*(tokens[skip:] for skip in range(span)), strict=False))


def has_loop(tokens: Sequence[str], span: int) -> bool:
    """Whether some `span` tokens in a row come twice, or one token three times running."""
    found = stretches(tokens, span)
    return len(set(found)) < len(found) or any(a == b == c for a, b, c in stretches(tokens, 3))


def is_balanced(text: str) -> bool:
    """Whether every bracket, quotation mark and Markdown mark that opens also closes."""
    if not _ANY_MARK.search(text):
        return True
    text = _NOT_MARKUP.sub("x", text)
    if any(text.count(mark) % 2 for mark in ('"', "`", "**", "~~", "||")):
        return False
    awaited: list[str] = []
    for bracket in _BRACKET.findall(text):
        if bracket in _PAIRS:
            awaited.append(_PAIRS[bracket])
        elif not awaited or awaited.pop() != bracket:
            return False
    for match in _TOGGLE.finditer(text):
        mark = match[0][0]
        if awaited and awaited[-1] == mark:
            awaited.pop()
        elif match["open"]:
            awaited.append(mark)
        elif mark != "'" or text[match.start() - 1] not in "sn":  # the cats' dinner, nothin'
            return False
    return not awaited
