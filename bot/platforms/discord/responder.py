"""Getting messages to the person who asked, with the privacy that each one needs."""

import contextlib
import dataclasses
import logging

import discord

from bot.platforms.discord import faults
from bot.platforms.discord.faults import FAULTS, code, describe
from bot.platforms.discord.render import Part

log = logging.getLogger(__name__)


class Responder:
    """The answering side of one interaction."""

    def __init__(self, interaction: discord.Interaction) -> None:
        self._interaction = interaction
        self._thinking = False  # Discord shows a placeholder, which the first message replaces
        self._expired = False
        self.private = False  # the placeholder, or the message whose button was pressed, is ephemeral

    async def defer(self, *, private: bool) -> bool:
        """Buy fifteen minutes. False if another process is answering already."""
        pressed = self._interaction.message
        self.private = pressed.flags.ephemeral if pressed else private
        try:
            await self._interaction.response.defer(ephemeral=private, thinking=not pressed)
        except FAULTS as error:
            log.warning("An interaction could not be acknowledged (%s).", describe(error))
            self._expired = True
            return code(error) != faults.ALREADY_ACKNOWLEDGED
        self._thinking = not pressed
        return True

    async def send(self, part: Part, *, private: bool, replace: bool = False) -> discord.Message:
        if not self._expired:
            try:
                return await self._respond(part, private=private, replace=replace)
            except discord.HTTPException as error:
                if error.code not in (faults.UNKNOWN_WEBHOOK, faults.INVALID_WEBHOOK_TOKEN):
                    raise
                self._expired = True
        return await self._send_late(part, private=private, replace=replace)

    async def _respond(self, part: Part, *, private: bool, replace: bool) -> discord.Message:
        interaction = self._interaction
        if (self._thinking or replace) and private == self.private:
            message: discord.Message = await interaction.edit_original_response(**part.to_edit())
            self._thinking = False
            return message
        if not self._thinking:
            return await interaction.followup.send(**part.to_send(), ephemeral=private, wait=True)
        # A follow-up would take the placeholder's place and its visibility, so that is used up first.
        await interaction.edit_original_response(content="…")
        self._thinking = False
        message = await self._respond(part, private=private, replace=False)
        with contextlib.suppress(*FAULTS):
            await interaction.delete_original_response()
        return message

    async def _send_late(self, part: Part, *, private: bool, replace: bool) -> discord.Message:
        """With the interaction gone, only a direct message is still private."""
        interaction = self._interaction
        if private:
            return await interaction.user.send(**dataclasses.replace(part, buttons=()).to_send())
        if replace and interaction.message:
            return await interaction.message.edit(**part.to_edit())
        assert interaction.channel_id
        return await interaction.client.get_partial_messageable(interaction.channel_id).send(**part.to_send())
