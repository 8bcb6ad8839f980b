"""The first format of the store."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "communities",
        sa.Column("id", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("roster", sa.BigInteger(), nullable=False),
        sa.Column("epoch", sa.BigInteger(), nullable=False),
        sa.Column("erased", sa.BigInteger(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("removed", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key", name="communities_unique_key"),
        sqlite_autoincrement=True,
    )
    op.create_table("key_check", sa.Column("sealed", sa.LargeBinary(), nullable=False))
    op.create_table(
        "blocks",
        sa.Column("community", Id, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="blocks_community", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("community", "owner", "digest"),
    )
    op.create_table(
        "posts",
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("community", Id, nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("asker", sa.Text(), nullable=False),
        sa.Column("people", sa.Text(), nullable=False),
        sa.Column("messages", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="posts_community", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("token"),
    )
    op.create_index("posts_by_community_time", "posts", ["community", "time"])
    op.create_table(
        "rooms",
        sa.Column("id", Id, nullable=False),
        sa.Column("community", Id, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("chance", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="rooms_community", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("community", "digest", name="rooms_unique_community_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "scores",
        sa.Column("community", Id, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("points", sa.Integer(), nullable=False),
        sa.Column("rounds", sa.Integer(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="scores_community", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("community", "digest"),
    )
    op.create_table(
        "tombstones",
        sa.Column("community", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("certain", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="tombstones_community", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("community", "key", "channel", "certain"),
    )
    op.create_table(
        "voices",
        sa.Column("id", Id, nullable=False),
        sa.Column("community", Id, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("persona", sa.Boolean(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="voices_community", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("community", "digest", name="voices_unique_community_digest"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "interruptions",
        sa.Column("room", Id, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["room"], ["rooms.id"], name="interruptions_room", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("room", "thread"),
    )
    op.create_table(
        "messages",
        sa.Column("id", Id, nullable=False),
        sa.Column("community", Id, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("room", Id, nullable=False),
        sa.Column("voice", Id, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("reply_to", sa.Text(), nullable=False),
        sa.Column("time", sa.BigInteger(), nullable=False),
        sa.Column("edited", sa.BigInteger(), nullable=False),
        sa.Column("gap", sa.Boolean(), nullable=False),
        sa.Column("words", sa.Integer(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="messages_community", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["room"], ["rooms.id"], name="messages_room", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["voice"], ["voices.id"], name="messages_voice", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("room", "key", name="messages_unique_room_key"),
        sqlite_autoincrement=True,
    )
    op.create_index("messages_by_community_time_id", "messages", ["community", "time", "id"])
    op.create_index("messages_by_community_version", "messages", ["community", "version"])
    op.create_index("messages_by_room_thread_time_id", "messages", ["room", "thread", "time", "id"])
    op.create_index("messages_by_voice_room_id_words", "messages", ["voice", "room", "id", "words"])
    op.create_table(
        "passes",
        sa.Column("id", Id, nullable=False),
        sa.Column("room", Id, nullable=False),
        sa.Column("since", sa.BigInteger(), nullable=False),
        sa.Column("started", sa.BigInteger(), nullable=False),
        sa.Column("tally", sa.JSON(), nullable=False),
        sa.Column("again", sa.Boolean(), nullable=False),
        sa.Column("problem", sa.LargeBinary(), nullable=True),
        sa.Column("notice", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["room"], ["rooms.id"], name="passes_room", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("passes_by_room", "passes", ["room"])
    op.create_table(
        "removals",
        sa.Column("community", Id, nullable=False),
        sa.Column("version", sa.BigInteger(), nullable=False),
        sa.Column("message", sa.BigInteger(), nullable=False),
        sa.Column("voice", Id, nullable=False),
        sa.ForeignKeyConstraint(
            ["community"], ["communities.id"], name="removals_community", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["voice"], ["voices.id"], name="removals_voice", ondelete="CASCADE"),
    )
    op.create_index("removals_by_community_version", "removals", ["community", "version"])
    op.create_index("removals_by_voice", "removals", ["voice"])
    op.create_table(
        "votes",
        sa.Column("post", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("choice", sa.Integer(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["post"], ["posts.token"], name="votes_post", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("post", "digest"),
    )
    op.create_table(
        "streams",
        sa.Column("id", Id, nullable=False),
        sa.Column("reading", Id, nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("cursor", sa.Text(), nullable=False),
        sa.Column("until", sa.BigInteger(), nullable=False),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["reading"], ["passes.id"], name="streams_reading", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("reading", "thread", name="streams_unique_reading_thread"),
        sqlite_autoincrement=True,
    )
    op.create_index("streams_by_reading_done_until", "streams", ["reading", "done", "until"])
