"""The Bolt app, and its life from the first request to the last."""

import re

from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltContext
from slack_bolt.authorization import AuthorizeResult

from bot.commands.myna import Myna
from bot.corpus.tasks import Tasks, persist
from bot.errors import UserError
from bot.platforms.slack.client import Client, Json, Refused, library_log, new_session
from bot.platforms.slack.connection import listen
from bot.platforms.slack.events import Events
from bot.platforms.slack.interactions import Interaction
from bot.platforms.slack.platform import Slack

ANY = re.compile("")


async def serve(myna: Myna) -> None:
    """Run until cancelled. An outage is waited out, and a bad token is a `UserError`."""
    async with new_session() as session:
        client = Client(myna.settings, session)
        try:
            identity = await persist(client.identify)
        except Refused as removal:
            raise UserError(f"{removal}{await _note_removal(myna, client)}") from None
        slack, tasks = Slack(client, identity["team_id"]), Tasks()
        events = Events(myna, slack, identity["user_id"], tasks)
        try:
            tasks.start(events.run())
            await listen(
                client, _build(myna, slack, events, tasks), tasks, lambda: myna.corpus.connected(slack)
            )
        finally:
            await tasks.close()


def _build(myna: Myna, slack: Slack, events: Events, tasks: Tasks) -> AsyncApp:
    """Listeners only hand work on, and run inside the dispatch, so the order of arrival is kept."""

    # Given a token in place of this, Bolt would drop it for OAuth on seeing SLACK_CLIENT_ID.
    async def authorize() -> AuthorizeResult:
        return AuthorizeResult(enterprise_id=None, team_id=slack.team)

    async def on_event(body: Json, context: AsyncBoltContext) -> None:
        events.add(body, retry=context["retry"])

    async def on_interaction(body: Json, ack: AsyncAck) -> None:
        await ack()
        tasks.start(Interaction(myna, slack, body, events.mark()).run())

    app = AsyncApp(
        name="myna",
        authorize=authorize,
        logger=library_log,
        process_before_response=True,
        ignoring_self_events_enabled=False,
        attaching_conversation_kwargs_enabled=False,
    )
    for name in events.handlers:
        app.event(name)(on_event)
    app.command(ANY)(on_interaction)
    app.action(ANY)(on_interaction)
    return app


async def _note_removal(myna: Myna, client: Client) -> str:
    """Start or end the week of grace of a workspace that removed Myna while it was down."""
    # A dead token no longer tells its workspace, so this is certain only if the store knows just one.
    match list(await myna.corpus.communities.listed(Slack.name)):
        case [team]:
            await myna.corpus.upkeep.check_removals(Slack(client, team))
            return " Otherwise the workspace's data is erased at the first start a week after the removal."
    return ""
