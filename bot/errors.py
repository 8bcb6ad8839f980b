"""The one error whose text is meant for people."""


class UserError(Exception):
    """Something that the user can put right. The message names the cause and the next step."""
