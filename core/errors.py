"""What a text model raises when it cannot do as asked."""


class NothingNew(ValueError):
    """Every line that fits the request is a near copy of a learned one, or there is none."""

    def __init__(self) -> None:
        super().__init__("Nothing new can be said; learn more text or ask for less.")


class UnknownWord(ValueError):
    """The text never holds `word`, which may be several words in a row."""

    def __init__(self, word: str) -> None:
        super().__init__(f"The text never uses {word!r}; try another word.")
        self.word = word
