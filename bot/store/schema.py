"""The tables. A `sealed` column is encrypted; a `digest` is a keyed hash that stands for a name or an id."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)
from sqlalchemy.schema import SchemaItem

FORMAT = "1"  # the newest migration

metadata = MetaData(
    naming_convention={
        "ix": "%(table_name)s_by_%(column_0_N_name)s",
        "uq": "%(table_name)s_unique_%(column_0_N_name)s",
        "fk": "%(table_name)s_%(column_0_name)s",
    }
)
Id = BigInteger().with_variant(Integer(), "sqlite")


def _numbered(name: str, *items: SchemaItem) -> Table:
    # Cached models refer to rows by id, so an id is never used twice.
    return Table(name, metadata, Column("id", Id, primary_key=True), *items, sqlite_autoincrement=True)


def _column(name: str, kind: Any, *, key: bool = False) -> Column[Any]:
    return Column(name, kind, nullable=False, primary_key=key)


def _owner(name: str, table: str, *, key: bool = False) -> Column[int]:
    return Column(name, Id, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, primary_key=key)


# One row, which only the right key opens.
key_check = Table("key_check", metadata, _column("sealed", LargeBinary))

communities = _numbered(
    "communities",
    _column("key", Text),
    _column("platform", Text),
    _column("version", BigInteger),  # counts every write
    _column("roster", BigInteger),  # the version that last changed voices, rooms, blocks or settings
    _column("epoch", BigInteger),  # the version that last made every model void
    _column("erased", BigInteger),  # the version that last deleted or rewrote a message
    _column("settings", JSON),
    Column("removed", BigInteger),  # when the bot was first found missing there
    UniqueConstraint("key"),
)

# A member has a row exactly while they have joined.
voices = _numbered(
    "voices",
    _owner("community", "communities"),
    _column("digest", Text),
    _column("persona", Boolean),
    Column("sealed", LargeBinary),  # id, name, picture; null for an imported author who asked to stay out
    UniqueConstraint("community", "digest"),
)

# Text with one audience: a channel, a private thread, or the personas' texts.
rooms = _numbered(
    "rooms",
    _owner("community", "communities"),
    _column("digest", Text),
    _column("sealed", LargeBinary),  # channel, private thread, name
    _column("enabled", Boolean),
    _column("chance", Float),  # of an unprompted reply, in percent
    UniqueConstraint("community", "digest"),
)

blocks = Table(
    "blocks",
    metadata,
    _owner("community", "communities", key=True),
    _column("owner", Text, key=True),  # a member's digest, or empty for the community
    _column("digest", Text, key=True),
    _column("sealed", LargeBinary),
)

messages = _numbered(
    "messages",
    _owner("community", "communities"),
    _column("version", BigInteger),
    _owner("room", "rooms"),
    _owner("voice", "voices"),
    _column("key", Text),
    _column("thread", Text),
    _column("reply_to", Text),
    _column("time", BigInteger),
    _column("edited", BigInteger),
    _column("gap", Boolean),  # someone who has not joined spoke just before
    _column("words", Integer),
    _column("sealed", LargeBinary),
    UniqueConstraint("room", "key"),
    Index(None, "community", "version"),
    Index(None, "community", "time", "id"),
    Index(None, "voice", "room", "id", "words"),
    Index(None, "room", "thread", "time", "id"),
)

# Messages that were deleted or rewritten, so that every process can mend its models.
removals = Table(
    "removals",
    metadata,
    _owner("community", "communities"),
    _column("version", BigInteger),
    _column("message", BigInteger),
    _owner("voice", "voices"),
    Index(None, "community", "version"),
    Index(None, "voice"),
)

# Ids that must not come back through an export or a page of history that was already on its way.
tombstones = Table(
    "tombstones",
    metadata,
    _owner("community", "communities", key=True),
    _column("key", Text, key=True),
    _column("channel", Text, key=True),  # empty where ids are unique in the community
    _column("certain", Boolean, key=True),  # false if it was only missing from history
)

# Where someone who has not joined spoke last. The next stored message there gets its gap from this.
interruptions = Table(
    "interruptions",
    metadata,
    _owner("room", "rooms", key=True),
    _column("thread", Text, key=True),
    _column("time", BigInteger),
)

# A reading of a channel's history: all of it if `since` is 0, else a catch-up.
passes = _numbered(
    "passes",
    _owner("room", "rooms"),
    _column("since", BigInteger),
    _column("started", BigInteger),
    _column("tally", JSON),
    _column("again", Boolean),  # someone joined when it was far along, so it starts over once it ends
    Column("problem", LargeBinary),  # sealed
    _column("notice", JSON),  # where its progress is shown: channel, thread, message
    Index(None, "room"),
)

# How far a pass has come in the channel itself and in each of its threads.
streams = _numbered(
    "streams",
    _owner("reading", "passes"),
    _column("thread", Text),
    _column("cursor", Text),
    _column("until", BigInteger),  # everything from this time on has been read
    _column("done", Boolean),
    UniqueConstraint("reading", "thread"),
    Index(None, "reading", "done", "until"),
)

posts = Table(
    "posts",
    metadata,
    _column("token", Text, key=True),
    _owner("community", "communities"),
    _column("time", BigInteger),
    _column("asker", Text),  # a digest
    _column("people", Text),  # the digests of those imitated
    _column("messages", Text),
    Column("sealed", LargeBinary),  # what its buttons need; null once that is spent or erased
    Index(None, "community", "time"),
)

votes = Table(
    "votes",
    metadata,
    Column("post", Text, ForeignKey("posts.token", ondelete="CASCADE"), primary_key=True),
    _column("digest", Text, key=True),
    _column("choice", Integer),
    _column("sealed", LargeBinary),  # the voter's name
)

scores = Table(
    "scores",
    metadata,
    _owner("community", "communities", key=True),
    _column("digest", Text, key=True),
    _column("points", Integer),
    _column("rounds", Integer),
    _column("sealed", LargeBinary),  # the player's name
)
