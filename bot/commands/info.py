"""What Myna knows, and what it can do."""

from bot.commands.context import Context
from bot.commands.definition import command
from bot.commands.voices import Who, find_blend, next_step
from bot.reply import Reply, Table
from bot.wording import counted

BUSIEST = 10
# Families whose other commands follow from the one shown.
SHORTENED = {"block remove", "block list", "privacy status", "privacy export"}


@command("stats who:Ada")
async def stats(ctx: Context, who: Who = None) -> Reply:
    """What Myna knows: messages, voices and words."""
    view = await ctx.view()
    census = await view.census()
    title = "What Myna knows"
    if who:
        blend = await find_blend(ctx, who)
        census = {voice: amount for voice, amount in census.items() if voice in blend.ids}
        title += f" of {blend.label}"
    messages, words = sum(a.messages for a in census.values()), sum(a.words for a in census.values())
    rows = [
        (view.directory.labels[voice], f"{amount.messages:,}", f"{amount.words:,}")
        for voice, amount in list(census.items())[:BUSIEST]
    ]
    text = f"{counted(messages, 'message')} with {counted(words, 'word')}, in {counted(len(census), 'voice')}"
    return Reply(
        f"{text}." if messages else f"{text}; {next_step(ctx)}.",
        title=title,
        tables=[Table("Busiest voices", ("Voice", "Messages", "Words"), rows)] if len(rows) > 1 else [],
        note="" if ctx.operator else "Only what may be used in this channel is counted.",
        data={"messages": messages, "voices": len(census), "words": words},
    )


@command("help", private=True)
async def help_(ctx: Context) -> Reply:
    """The commands, with an example each."""
    usable = [c for c in ctx.commands.values() if not (ctx.operator and c.chat_only) and c.name != "help"]
    lines = [
        f"{ctx.spell(c.example)} – {c.summary}" for c in usable if not c.admin and c.name not in SHORTENED
    ]
    lines.append("Also: " + ", ".join(ctx.spell(c.example) for c in usable if c.name in SHORTENED))
    if ctx.person.admin:
        lines += ["", "For admins:", *(f"{ctx.spell(c.example)} – {c.summary}" for c in usable if c.admin)]
    return Reply(
        "\n".join(lines),
        title="Myna learns how people write, and imitates them",
        note="" if ctx.operator else "Mention Myna and it talks back. It learns only from members who join.",
        data={"commands": {c.name: ctx.spell(c.example) for c in usable}},
    )
