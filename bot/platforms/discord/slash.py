"""Myna's commands in the form in which Discord registers them."""

from typing import Any

import discord
from discord import AppCommandOptionType as Kind

from bot.commands import COMMANDS, GROUPS
from bot.commands.definition import LONGEST_TEXT, Command, Option, Upload
from bot.platforms.discord.markdown import shorten

Json = dict[str, Any]

MENU = "Babble like"
KINDS = {str: Kind.string, int: Kind.integer, float: Kind.number, bool: Kind.boolean, Upload: Kind.attachment}
GUILD_ONLY = {"contexts": [0], "integration_types": [0]}
DEFINED = {
    *("name", "description", "type", "options", "required", "autocomplete", "choices", "value"),
    *("min_value", "max_value", "max_length", "default_member_permissions", *GUILD_ONLY),
}


async def sync(client: discord.Client) -> None:
    """Register the commands, unless Discord has them already: it limits how often they may change."""
    assert client.application_id
    wanted = definitions()
    registered = await client.http.get_global_commands(client.application_id)
    if {c["name"]: _essence(c) for c in registered} != {c["name"]: _essence(c) for c in wanted}:
        await client.http.bulk_upsert_global_commands(client.application_id, wanted)


def definitions() -> list[Json]:
    families: dict[str, list[Command]] = {}
    for command in COMMANDS.values():
        families.setdefault(command.name.split()[0], []).append(command)
    menu = {"name": MENU, "type": discord.AppCommandType.user.value}
    return [definition | GUILD_ONLY for definition in (*(_family(*item) for item in families.items()), menu)]


def _family(name: str, commands: list[Command]) -> Json:
    definition = _command(commands[0])
    if name in GROUPS:
        definition |= {
            "name": name,
            "description": shorten(GROUPS[name], 100),
            "options": list(map(_command, commands)),
        }
    if all(command.admin for command in commands):
        # This only tidies members' menus. A server can override it, so rights are checked on every use.
        definition["default_member_permissions"] = str(discord.Permissions.manage_guild.flag)
    return definition


def _command(command: Command) -> Json:
    options = [option for option in command.options if not option.about.terminal_only]
    return {
        "type": 1,  # of a slash command and of a subcommand alike
        "name": command.name.split()[-1],
        "description": shorten(command.summary, 100),
        "options": [_option(option) for option in sorted(options, key=lambda o: not o.required)],
    }


def _option(option: Option) -> Json:
    definition = {
        "type": KINDS[option.type].value,
        "name": option.name,
        "description": shorten(option.about.help, 100),
        "required": option.required,
        "autocomplete": option.about.role != "plain",
        "choices": [{"name": choice, "value": choice} for choice in option.choices],
        "min_value": option.about.low if option.type in (int, float) else None,
        "max_value": option.about.high,
        "max_length": LONGEST_TEXT if option.type is str and not option.choices else None,
    }
    return {key: value for key, value in definition.items() if _is_set(value)}


def _is_set(value: object) -> bool:
    return value is not False and value not in (None, "", [])


def _essence(value: object) -> object:
    """A definition without the ids and the defaults, which Discord adds and drops."""
    if isinstance(value, dict):
        return {key: _essence(item) for key, item in value.items() if key in DEFINED and _is_set(item)}
    return list(map(_essence, value)) if isinstance(value, list) else value


def invoked(data: Json) -> tuple[Command | None, list[Json]]:
    """The command that an interaction names, if Myna still has it, and the options that were given."""
    if data["name"] == MENU:
        return COMMANDS["babble"], [{"name": "who", "value": f"<@{data['target_id']}>"}]
    name, options = data["name"], data.get("options", [])
    if options and options[0]["type"] == Kind.subcommand.value:
        name, options = f"{name} {options[0]['name']}", options[0].get("options", [])
    return COMMANDS.get(name), options
