"""What Slack's reference demands: scopes, Block Kit's limits, and how a message reads."""

import json
import re

from tests.sim.world import ROOT, Seen

MANIFEST = json.loads((ROOT / "bot/platforms/slack/manifest.json").read_text())

# `*` is `channels` for a public channel, `groups` for a private one and `im` for a direct message.
METHOD_SCOPES = {
    "apps.connections.open": None,
    "auth.test": None,
    "chat.delete": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": "*:history",
    "conversations.info": "*:read",
    "conversations.join": "channels:join",
    "conversations.list": "*:read",
    "conversations.members": "*:read",
    "conversations.open": "im:write",
    "conversations.replies": "*:history",
    "files.completeUploadExternal": "files:write",
    "files.delete": "files:write",
    "files.getUploadURLExternal": "files:write",
    "users.conversations": "*:read",
    "users.info": "users:read",
    "users.list": "users:read",
}
EVENT_SCOPES = {
    "app_uninstalled": None,
    "channel_deleted": "channels:read",
    "channel_id_changed": "groups:history",
    "group_deleted": "groups:read",
    "message.channels": "channels:history",
    "message.groups": "groups:history",
    "tokens_revoked": None,
    "user_change": "users:read",
}


def escape(text):
    """As Slack does to what a person types: only mentions and links keep their brackets."""
    return re.sub(
        r"(<(?:[@#!]|https?:|mailto:)[^<>]*>)|[&<>]",
        lambda found: found[1] or {"&": "&amp;", "<": "&lt;", ">": "&gt;"}[found[0]],
        text,
    )


def unescape(text):
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def nodes(tree):
    """Every object in a tree of blocks, in reading order."""
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from nodes(branch)


def faults(body):
    """Each way in which a message breaks Slack's limits."""
    blocks = body.get("blocks", [])
    if not 0 < len(body.get("text", "")) <= 4000:
        yield "text must have 1 to 4,000 characters"
    if len(blocks) > 50:
        yield "more than 50 blocks"
    if {"username", "icon_url", "icon_emoji"} & body.keys():
        yield "a post under another's name needs chat:write.customize, and cannot be deleted"
    for block in blocks:
        kind = block["type"]
        if kind not in ("header", "section", "context", "actions", "rich_text", "divider"):
            yield f"unknown block {kind}"
        elif kind == "header" and (block["text"]["type"] != "plain_text" or len(block["text"]["text"]) > 150):
            yield "a header is plain text of at most 150 characters"
        elif "elements" in block and not 0 < len(block["elements"]) <= (10 if kind == "context" else 25):
            yield f"{kind} has too few or too many elements"
        elif kind == "actions" and len({e["action_id"] for e in block["elements"]}) < len(block["elements"]):
            yield "action_id is repeated"
    for node in nodes(blocks):
        kind = node.get("type")
        if kind in ("plain_text", "mrkdwn", "text") and not 0 < len(node["text"]) <= 3000:
            yield "a text must have 1 to 3,000 characters"
        if kind == "button" and (len(node["text"]["text"]) > 75 or not 0 < len(node["value"]) <= 2000):
            yield "a button's label or value is too long"
        if kind == "button" and node.get("style", "primary") not in ("primary", "danger"):
            yield "unknown button style"
        if kind == "image" and not (node["image_url"].startswith("http") and node["alt_text"]):
            yield "an image needs an address and alt_text"


def pings(body):
    texts = [(body.get("text", ""), body.get("link_names") or body.get("parse") == "full")]
    found = []
    for node in nodes(body.get("blocks", [])):
        if node.get("type") in ("mrkdwn", "plain_text"):
            texts.append((node["text"], node["type"] == "mrkdwn" and not node.get("verbatim")))
        elif node.get("type") in ("user", "usergroup", "broadcast"):
            found.append(node["type"])
    for text, automatic in texts:
        found += re.findall(r"<[@!]([^>|]+)", text) + (re.findall(r"@(\w+)", text) if automatic else [])
    return found


def read(body, private=False):
    """A message as `Seen`. The last line's "Asked by" and "Part 1 of 2" become `asker` and `continues`."""
    seen, texts = Seen("", private, pings=pings(body)), []
    for block in body.get("blocks", []):
        if block["type"] == "actions":
            seen.buttons |= {unescape(e["text"]["text"]): e for e in block["elements"]}
            continue
        for node in nodes(block):
            if node.get("type") in ("plain_text", "mrkdwn", "text"):
                texts.append(node["text"] if node["type"] == "text" else unescape(node["text"]))
    seen.asker, seen.continues = None, False
    while texts and (footer := re.fullmatch(r"Asked by (.+)|Part (\d+) of (\d+)", texts[-1])):
        seen.asker = footer[1] or seen.asker
        seen.continues |= footer[2] != footer[3]
        texts.pop()
    seen.text = "\n".join(texts) if "blocks" in body else unescape(body.get("text", ""))
    return seen
