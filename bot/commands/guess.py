"""Questions about a text: what comes next, who wrote it, and whether it is a word at all."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated

from bot.commands.context import Context
from bot.commands.definition import About, command
from bot.commands.voices import Splitting, Who, explained, find_blend, next_step, require_text, shown
from bot.corpus import kinds
from bot.errors import UserError
from bot.reply import Reply, Table
from bot.reports.panels import percent
from bot.wording import quoted
from core import UnknownWord, Voice
from core.tokens import fold

LIKELIEST = 10
SUSPECTS = 50  # the busiest voices


@command("odds who:Ada a cup")
async def odds(
    ctx: Context,
    text: Annotated[str, About("The words so far. Default: the start of a line.", "opening")] = "",
    who: Who = None,
    next: Annotated[str | None, About("Give the probability of just this word, or of (end).")] = None,
    order: Annotated[int, About("How many of the last words count.", low=1, high=5)] = 2,
    unit: Splitting = "words",
) -> Reply:
    """The likeliest next words after a text."""
    view = await ctx.view()
    blend = await find_blend(ctx, who)

    def following(models: Sequence[Voice]) -> dict[str, float]:
        join = models[0].tokenizer.join
        return {
            shown(word): chance
            for word, chance in _mean_odds(models, text, order)
            if view.directory.allows(blend.ids, join([text, word]))
        }

    async with view.voices(blend.voices, unit) as models:
        require_text(ctx, view.directory, blend, models)
        with explained(ctx, blend.label, models):
            chances = await asyncio.to_thread(following, models)
    if next is not None:
        alike = sum(chance for word, chance in chances.items() if fold(word) == fold(next))
        chances = {next: chances.get(next, alike)}
    rows = [
        (word.strip() or "(space)", percent(chance)) for word, chance in list(chances.items())[:LIKELIEST]
    ]
    return Reply(
        "" if rows else "Nothing that may be said follows there; try other words.",
        title=f"{blend.label}, after {quoted(text)}" if text else f"How {blend.label} begins",
        tables=[Table("", ("Next", "Chance"), rows)] if rows else [],
        data={"next": chances},
    )


def _mean_odds(models: Sequence[Voice], text: str, order: int) -> list[tuple[str, float]]:
    """Every voice that knows the context has an equal say."""
    known = []
    for model in models:
        with suppress(UnknownWord):
            known.append(model.next_words(text, order))
    total: Counter[str] = Counter()
    for chances in known or [models[0].next_words(text, order)]:  # which raises, and names the word
        total.update(chances)
    return [(word, chance / len(known)) for word, chance in total.most_common()]


@command("whosaid a nice cup of tea")
async def whosaid(ctx: Context, text: Annotated[str, About("Any text.")]) -> Reply:
    """Who would most likely write this?"""
    view = await ctx.view()
    suspects = (await view.speakers())[:SUSPECTS]
    if not suspects:
        raise UserError(f"Myna knows no voice that it may use here; {next_step(ctx)}.")
    async with view.hold(kinds.AUTHORSHIP, suspects) as (model,):
        guesses = await asyncio.to_thread(model.guess, text, SUSPECTS)
    if not guesses:
        raise UserError("Nobody here has written anything like that; try a longer text.")
    labels = view.directory.labels
    clues = [", ".join(guess.words[:3]) for guess in guesses]
    clues = [
        clue if view.directory.allows([g.speaker], clue) else ""
        for g, clue in zip(guesses, clues, strict=True)
    ]
    rows = [(labels[g.speaker], percent(g.probability), clue) for g, clue in zip(guesses, clues, strict=True)]
    return Reply(
        title=f"Who would write {quoted(text)}?",
        tables=[Table("", ("Voice", "Chance", "Given away by"), rows[:5])],
        note="A guess from word habits, and no evidence that anyone wrote it.",
        data={
            "voices": {labels[guess.speaker]: guess.probability for guess in guesses},
            "words": {labels[guess.speaker]: list(guess.words) for guess in guesses if guess.words},
        },
    )


@command("gibberish fgsdgtqh")
async def gibberish(ctx: Context, text: Annotated[str, About("A name or a word.")], who: Who = None) -> Reply:
    """Does a name or word look like keyboard mash?"""
    view = await ctx.view()
    blend = await find_blend(ctx, who)
    try:
        detector = await view.sample(
            kinds.LISTED_GIBBERISH if blend.personas else kinds.GIBBERISH, blend.voices
        )
    except ValueError:
        raise UserError(f"Myna knows too few words to judge by; {next_step(ctx)}.") from None
    verdict = await asyncio.to_thread(detector.judge, text)
    looks = "looks like keyboard mash" if verdict.gibberish else "does not look like keyboard mash"
    return Reply(
        f"{quoted(text)} {looks}. Score: {verdict.score:.2f}.",
        note="Judged by the letters that follow each other here. This is advice, and blocks nothing.",
        data={"gibberish": verdict.gibberish, "score": verdict.score},
    )
