"""Errors whose text is meant for people."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""


class Unavailable(Exception):
    """The platform or the database did not answer this time. Trying again may work."""
