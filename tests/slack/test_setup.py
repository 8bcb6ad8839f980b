import ast
import json
import re

from pydantic import SecretStr
from slack_sdk.web.async_client import AsyncWebClient

from bot.config import Settings
from bot.corpus.platform import Place
from bot.platforms.slack import diagnose, setup_steps
from tests.sim.slack_rules import EVENT_SCOPES, MANIFEST, METHOD_SCOPES
from tests.sim.world import ROOT

PACKAGE = ROOT / "bot/platforms/slack"
SCOPES = MANIFEST["oauth_config"]["scopes"]["bot"]
EVENTS = MANIFEST["settings"]["event_subscriptions"]["bot_events"]


def methods_used():
    trees = [ast.parse(path.read_text()) for path in PACKAGE.glob("*.py")]
    names = {node.attr for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    methods = {name.replace("_", ".") for name in names & vars(AsyncWebClient).keys() if name[0] != "_"}
    return methods - {"files.upload.v2"} | {"files.getUploadURLExternal", "files.completeUploadExternal"}


def test_the_manifest_has_what_the_code_needs_and_no_more():
    handled = re.findall(r'"(\w+)": self\._\w+,', (PACKAGE / "events.py").read_text())
    assert {event.partition(".")[0] for event in EVENTS} == set(handled)

    needs = {METHOD_SCOPES[method] for method in methods_used()} | {EVENT_SCOPES[event] for event in EVENTS}
    needed = {scope.replace("*", kind) for scope in needs - {None} for kind in ("channels", "groups")}
    assert set(SCOPES) == needed | {"commands"}


def test_the_manual_gives_a_reason_for_each_scope():
    manual = (ROOT / "docs/slack.md").read_text()
    assert [scope for scope in SCOPES if f"`{scope}`" not in manual] == []


async def test_the_setup_steps_hold_the_manifest():
    steps = await setup_steps(Settings())
    assert json.loads(steps[steps.index("{") : steps.rindex("}") + 1]) == MANIFEST


async def test_the_doctor_names_each_fix(world, settings):
    joined, left = await world.channel("joined"), await world.channel("left", with_bot=False)

    async def problems(settings, *channels):
        checks = await diagnose(settings, [Place(world.community, channel) for channel in channels])
        return {check: problem for check, problem in checks if problem}

    assert await problems(settings, joined) == {}

    world.slack.scopes -= {"files:write", "im:write"}
    found = await problems(settings, joined, left)
    assert "files:write, im:write" in found.pop("Slack scopes")
    assert "/invite @Myna" in found.pop(f"Slack channel {left}")
    assert found == {}

    swapped = {"slack_bot_token": settings.slack_app_token, "slack_app_token": SecretStr("xapp-mistyped")}
    found = await problems(settings.model_copy(update=swapped))
    assert "MYNA_SLACK_BOT_TOKEN" in found["Slack bot token"]
    assert "MYNA_SLACK_APP_TOKEN" in found["Slack app token"]
    assert "mistyped" not in str(found)
