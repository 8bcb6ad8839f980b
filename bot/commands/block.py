"""Words never to be said: an admin's hold for the community, a member's for their own voice."""

from typing import Annotated

from bot.commands.context import Context
from bot.commands.definition import About, command
from bot.corpus.blocks import LONGEST_PHRASE, MOST_PHRASES, normalise
from bot.errors import UserError
from bot.reply import Reply
from bot.store import roster
from bot.wording import quoted

Phrase = Annotated[str, About("A word or phrase.")]

COMMUNITY = ""


@command("block add turnip", private=True)
async def block_add(ctx: Context, text: Phrase) -> Reply:
    """Keep a word or phrase out of your voice; an admin's holds for everyone."""
    phrase, owner = normalise(text), _owners(ctx)[0]
    if not 0 < len(phrase) <= LONGEST_PHRASE:
        raise UserError(f"Give a word or a phrase of at most {LONGEST_PHRASE} characters.")
    if len(ctx.community.roster.blocks.get(owner, ())) >= MOST_PHRASES:
        raise UserError(f"That list is full at {MOST_PHRASES}; make room with {ctx.spell('block remove')}.")
    async with ctx.corpus.communities.change(ctx.key) as change:
        await roster.add_block(change, owner, phrase)
    scope = "in this community" if owner == COMMUNITY else "in your voice"
    return Reply(f"Myna will never say {quoted(phrase)} {scope}.")


@command("block remove turnip", private=True)
async def block_remove(ctx: Context, text: Phrase) -> Reply:
    """Allow a blocked word or phrase again."""
    phrase, blocks = normalise(text), ctx.community.roster.blocks
    owners = [owner for owner in _owners(ctx) if phrase in blocks.get(owner, ())]
    if not owners:
        raise UserError(f"{quoted(phrase)} is not on your list; see {ctx.spell('block list')}.")
    async with ctx.corpus.communities.change(ctx.key) as change:
        for owner in owners:
            await roster.remove_blocks(change, owner, [phrase])
    return Reply(f"{quoted(phrase)} is no longer blocked.")


@command("block list", private=True)
async def block_list(ctx: Context) -> Reply:
    """See the words and phrases that you have blocked."""
    lists = {owner: sorted(ctx.community.roster.blocks.get(owner, ())) for owner in _owners(ctx)}
    lines = [
        f"Blocked {'for everyone' if owner == COMMUNITY else 'in your voice'}: {', '.join(phrases)}"
        for owner, phrases in lists.items()
        if phrases
    ]
    return Reply(
        "\n".join(lines) or f"You have blocked nothing. Add a word with {ctx.spell('block add')}.",
        data={"blocked": [phrase for phrases in lists.values() for phrase in phrases]},
    )


def _owners(ctx: Context) -> list[str]:
    """The lists that this person may change. New phrases go on the first."""
    own = ctx.corpus.database.vault.digest(ctx.person.id)
    return [COMMUNITY, own] if ctx.person.admin else [own]
