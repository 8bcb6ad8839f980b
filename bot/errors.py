"""Errors whose text is meant for people."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""


class Unavailable(Exception):
    """The platform or the database did not answer this time. Trying again may work."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        # A driver's own words can name a host or a path, so members get the message alone.
        self.for_operator = f"{message} The cause: {cause}." if cause else message
