"""The record that every platform and every importer turns a message into."""

from typing import NamedTuple


class Message(NamedTuple):
    """One message by a person, or one line of a text.

    Ids are the platform's own, so that an export and live traffic agree. A file without ids uses names.
    """

    channel: str  # never a thread: a thread's messages carry its parent here
    author: str  # empty for a text that has no authors
    text: str  # Markdown as on Discord, with mentions already written as @Name and #name
    time: int = 0  # microseconds since 1970; 0 where unknown
    id: str = ""  # unique in its channel
    thread: str = ""  # in a text without authors, the paragraph
    reply_to: str = ""
    name: str = ""  # the author's display name, where `author` is an id
    channel_name: str = ""
    edited: int = 0  # the time of the last edit, so that an old copy never replaces a newer one
    private: bool = False  # the thread has its own members, and so its own audience
    avatar: str = ""  # the address of the author's picture
