"""The buttons on Myna's posts, and the record that lets them outlive a restart."""

from dataclasses import replace
from typing import Any

from bot import clock
from bot.commands.context import Context, Request
from bot.corpus.corpus import Corpus
from bot.errors import UserError
from bot.reply import Button, Post, Reply
from bot.store import posts
from bot.store.posts import PostRow

CONFIRM_WITHIN = 10 * clock.MINUTE


def remove_button(post: Post) -> Button:
    return Button("Remove", f"remove {post.token}")


def repeatable(reply: Reply, post: Post) -> Reply:
    return replace(reply, post=post, buttons=[Button("Again", f"again {post.token}"), remove_button(post)])


async def save(corpus: Corpus, request: Request, post: Post, references: list[str]) -> bool:
    """Record a post, or more of its messages. False if it was removed meanwhile."""
    async with corpus.communities.change(request.place.community) as change:
        if post.saved:
            return await posts.add_messages(change, post.token, references)
        await posts.add(change, post, clock.now(), request.person.id, references)
    post.saved = True
    return True


async def ask_first(ctx: Context, question: str, state: dict[str, object]) -> Reply:
    post = ctx.post(state)
    await save(ctx.corpus, ctx.request, post, [])
    buttons = [
        Button("Yes, erase", f"confirm {post.token}", "danger"),
        Button("Cancel", f"cancel {post.token}"),
    ]
    return Reply(f"{question} This cannot be undone.", buttons=buttons, private=True)


async def spend_question(ctx: Context, post: PostRow | None) -> dict[str, Any]:
    """The command behind a confirmation. It can be answered once, soon, by the one who was asked."""
    if post and post.state and is_asker(ctx, post) and clock.now() - post.time < CONFIRM_WITHIN:
        async with ctx.corpus.communities.change(ctx.key) as change:
            if await posts.spend(change, post.token):
                return post.state
    raise UserError("That question has lapsed, and nothing was erased by this press. Give the command again.")


def is_asker(ctx: Context, post: PostRow) -> bool:
    return ctx.corpus.database.vault.digest(ctx.person.id) == post.asker


async def remove(ctx: Context, post: PostRow | None, reference: str) -> Reply:
    imitated = post and ctx.corpus.database.vault.digest(ctx.person.id) in post.people
    if not (ctx.person.admin or imitated or (post and is_asker(ctx, post))):
        raise UserError(
            "Only the person imitated, the one who asked, or an admin can remove this. Ask one of them."
        )
    references = [reference]
    if post:
        # First, so that a conversation still being played out stops.
        async with ctx.corpus.communities.change(ctx.key) as change:
            references += await posts.withdraw(change, post.token)
    await ctx.platform.remove(ctx.request.place, list(dict.fromkeys(references)))
    return Reply(f"Removed. To keep a word out of your voice, use {ctx.spell('block add')}.", private=True)
