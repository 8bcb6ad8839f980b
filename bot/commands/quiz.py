"""Rounds of "real or Myna?" and "who is this?", with one vote a member and a scoreboard."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from bot import clock
from bot.commands import buttons
from bot.commands.context import Context
from bot.commands.definition import command
from bot.commands.voices import next_step
from bot.corpus.view import View
from bot.errors import UserError
from bot.reply import Button, Reply, Table
from bot.store import posts
from bot.store.communities import VoiceRow
from bot.store.posts import PostRow
from bot.wording import listed
from core import NothingNew, Wish, compose

WORDS = range(5, 26)
PLAYERS = 30  # lines come from the busiest, whom others can know
TRIES = 8
CHOICES = 4
OPEN_FOR = clock.MINUTE  # after which anyone may reveal
SCOREBOARD = 10


class Round(NamedTuple):
    title: str
    text: str
    choices: list[str]
    answer: int
    real: bool


@command("quiz")
async def quiz(ctx: Context) -> Reply:
    """A round of "real or Myna?" or "who is this?"."""
    view = await ctx.view()
    voices = (await view.speakers())[:PLAYERS]
    for index in ctx.rng.permutation(len(voices))[:TRIES]:
        if round_ := await _deal(ctx, view, voices[index], voices):
            ctx.imitated = [voices[index]]
            break
    else:
        raise UserError(f"Myna knows too few lines for a quiz here; {next_step(ctx)}.")
    # The line itself is not kept, so that it cannot outlive its message.
    post = ctx.post({"voice": ctx.imitated[0].id, "answer": round_.answer, "real": round_.real})
    await buttons.save(ctx.corpus, ctx.request, post, [])
    choices = [Button(label, f"vote {post.token} {n}", "primary") for n, label in enumerate(round_.choices)]
    return Reply(
        round_.text,
        title=round_.title,
        note="One vote each. The line may be real or simulated.",
        buttons=[*choices, Button("Reveal", f"reveal {post.token}"), buttons.remove_button(post)],
        post=post,
        data={"question": round_.text, "choices": round_.choices, "answer": round_.choices[round_.answer]},
    )


async def _deal(ctx: Context, view: View, voice: VoiceRow, voices: list[VoiceRow]) -> Round | None:
    rng, labels = ctx.rng, view.directory.labels
    quotes = [q for q in await view.quotes(voice, WORDS, rng.random(), 20) if len(q.split()) >= WORDS.start]
    if not quotes:
        return None
    line = quotes[rng.integers(len(quotes))]
    others = [other for other in voices if other != voice]
    # A voice too thin to fake would always be real, so its line goes to the other game.
    if (not others or rng.random() < 0.5) and (fake := await _fake(ctx, view, voice)):
        real = bool(rng.random() < 0.5)
        text = f"Did {labels[voice.id]} really write this?\n“{line if real else fake}”"
        return Round("Real or Myna?", text, ["Real", "Myna"], int(not real), real)
    if not others:
        return None
    choices = [labels[others[index].id] for index in rng.permutation(len(others))[: CHOICES - 1]]
    answer = int(rng.integers(len(choices) + 1))
    choices.insert(answer, labels[voice.id])
    return Round("Who is this?", f"“{line}”", choices, answer, True)


async def _fake(ctx: Context, view: View, voice: VoiceRow) -> str | None:
    background = await view.background([voice])
    wish, allow = (
        Wish(min_words=WORDS.start, max_words=WORDS.stop - 1),
        partial(view.directory.allows, [voice.id]),
    )
    async with view.voices([voice]) as models:
        with suppress(NothingNew):
            return (await asyncio.to_thread(compose, models, wish, background, allow=allow, rng=ctx.rng))[0]
    return None


def _over(ctx: Context) -> UserError:
    return UserError(f"That round is over. Start another with {ctx.spell('quiz')}.")


async def vote(ctx: Context, post: PostRow | None, choice: int) -> Reply:
    if not (post and post.state):
        raise _over(ctx)
    async with ctx.corpus.communities.change(ctx.key) as change:
        if not await posts.vote(change, post.token, ctx.person.id, ctx.person.name, choice):
            raise UserError("You have voted in this round already. Wait for the reveal.")
    return Reply(
        "Your vote is in.",
        note=f"Your name goes on the scoreboard; {ctx.spell('privacy leave')} erases it.",
        private=True,
    )


async def reveal(ctx: Context, post: PostRow | None) -> Reply:
    directory = (await ctx.view()).directory
    if not (post and post.state and post.state["voice"] in directory.labels):
        raise _over(ctx)
    if not (ctx.person.admin or buttons.is_asker(ctx, post) or clock.now() - post.time > OPEN_FOR):
        raise UserError("For the first minute only the one who started the round can reveal. Vote meanwhile.")
    async with ctx.corpus.communities.change(ctx.key) as change:
        if not await posts.spend(change, post.token):
            raise _over(ctx)
        votes = await posts.score(change, post.token, post.state["answer"])
    name = directory.labels[post.state["voice"]]
    verdict = (
        f"{name} really wrote that." if post.state["real"] else f"Myna made that up in the voice of {name}."
    )
    right = sorted(directory.shown(*voter) for voter, correct in votes if correct)
    outcome = f"Right: {listed(right)}." if right else "Nobody was right." if votes else "Nobody voted."
    board = await posts.scoreboard(ctx.corpus.database, ctx.community, SCOREBOARD)
    rows = [(directory.shown(*player), str(points), str(rounds)) for player, points, rounds in board]
    return Reply(
        f"{verdict} {outcome}",
        title="The answer",
        tables=[Table("Scoreboard", ("Player", "Right", "Rounds"), rows)] if rows else [],
    )
