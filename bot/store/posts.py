"""Myna's own posts: what their buttons need, and the votes and scores of the quiz."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import select

from bot.reply import Post
from bot.store.communities import Change, Community
from bot.store.database import Database
from bot.store.schema import posts, scores, votes

Player = tuple[str, str]  # a name and a digest


class PostRow(NamedTuple):
    token: str
    time: int
    asker: str
    people: list[str]
    state: dict[str, Any] | None


async def add(change: Change, post: Post, time: int, asker: str, references: Sequence[str]) -> None:
    digest = change.vault.digest
    row = {
        "token": post.token,
        "community": change.community.id,
        "time": time,
        "asker": digest(asker),
        "people": " ".join(map(digest, post.people)),
        "messages": _lines(references),
        "sealed": change.vault.pack(post.state),
    }
    await change.write(posts.insert(), row)


async def add_messages(change: Change, token: str, references: Sequence[str]) -> bool:
    """False if the post was withdrawn or erased."""
    more = posts.update().filter_by(token=token).values(messages=posts.c.messages + _lines(references))
    # SQLite 3.40 gets IS NULL wrong in a RETURNING clause, so the value itself is fetched.
    return any(sealed for (sealed,) in await change.read(more.returning(posts.c.sealed)))


def _lines(references: Sequence[str]) -> str:
    return "".join(f"{reference}\n" for reference in references)


async def get(database: Database, community: Community, token: str) -> PostRow | None:
    for row in await database.read(select(posts).filter_by(community=community.id, token=token)):
        state = database.vault.unpack(row.sealed) if row.sealed else None
        return PostRow(token, row.time, row.asker, row.people.split(), state)
    return None


async def spend(change: Change, token: str) -> bool:
    """Void a post's state. Of several who try, one gets True."""
    unspent = posts.update().filter_by(token=token).where(posts.c.sealed.is_not(None))
    return bool(await change.write(unspent.values(sealed=None)))


async def withdraw(change: Change, token: str) -> list[str]:
    """Void a post's state, and return its messages."""
    rows = await change.read(
        posts.update().filter_by(token=token).values(sealed=None).returning(posts.c.messages)
    )
    return [reference for (lines,) in rows for reference in lines.splitlines()]


async def prune(change: Change, before: int) -> None:
    await change.write(posts.delete().filter_by(community=change.community.id).where(posts.c.time < before))


async def erase_person(change: Change, user: str) -> None:
    """Only digests stay, so that the person can still remove what imitates them."""
    digest, community = change.vault.digest(user), change.community.id
    theirs = (posts.c.asker == digest) | posts.c.people.contains(digest)
    await change.write(posts.update().filter_by(community=community).where(theirs).values(sealed=None))
    rounds = select(posts.c.token).filter_by(community=community)
    await change.write(votes.delete().filter_by(digest=digest).where(votes.c.post.in_(rounds)))
    await change.write(scores.delete().filter_by(community=community, digest=digest))


async def vote(change: Change, token: str, user: str, name: str, choice: int) -> bool:
    """False if they have voted already."""
    row = {
        "post": token,
        "digest": change.vault.digest(user),
        "choice": choice,
        "sealed": change.vault.seal(name),
    }
    return bool(await change.write(change.database.insert(votes).on_conflict_do_nothing(), row))


async def score(change: Change, token: str, answer: int) -> list[tuple[Player, bool]]:
    """Turn a round's votes into points. Returns each voter, and whether they were right."""
    cast = await change.read(votes.delete().filter_by(post=token).returning(votes))
    for row in cast:
        point = int(row.choice == answer)
        first = change.database.insert(scores).values(
            community=change.community.id, digest=row.digest, points=point, rounds=1, sealed=row.sealed
        )
        more = {"points": scores.c.points + point, "rounds": scores.c.rounds + 1, "sealed": row.sealed}
        await change.write(first.on_conflict_do_update(index_elements=["community", "digest"], set_=more))
    return [((change.vault.open(row.sealed), row.digest), row.choice == answer) for row in cast]


async def scoreboard(database: Database, community: Community, limit: int) -> list[tuple[Player, int, int]]:
    best = select(scores).filter_by(community=community.id).order_by(scores.c.points.desc(), scores.c.rounds)
    rows = await database.read(best.limit(limit))
    return [((database.vault.open(row.sealed), row.digest), row.points, row.rounds) for row in rows]
