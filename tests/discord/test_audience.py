"""The audience proof, against every member that a small server could have."""

import itertools
import random

import discord
import pytest
from simcord.backend import serializers
from simcord.backend.models import Overwrite

from bot.platforms.discord.audience import CONNECT, HISTORY, VIEW, Audience
from tests.sim.discord_backend import Discord

ADMINISTRATOR = discord.Permissions.administrator.flag
TEXT, VOICE = 0, 2


class Server:
    def __init__(self):
        self.backend = Discord()
        self.guild = self.backend.create_guild("Aviary")
        self.everyone = self.guild.id
        self.bot = self.backend.bot_user.id
        (self.bot_role,) = self.guild.members[self.bot].role_ids
        self.guild.roles[self.bot_role].tags = {"bot_id": str(self.bot)}

    def role(self, permissions=0):
        return self.backend.create_role(self.guild.id, "role", permissions=permissions).id

    def person(self):
        return self.backend.add_member(self.guild.id, self.backend.make_user("someone").id).user_id

    def channel(self, overwrites=(), kind=TEXT, nsfw=False, seen=True):
        """Overwrites are (target, allow, deny)."""
        overwrites = [*overwrites, (self.bot, VIEW, 0)] if seen else overwrites
        listed = [Overwrite(id, int(id not in self.guild.roles), *pair) for id, *pair in overwrites]
        channel = self.backend.create_channel(self.guild.id, "room", type=kind, overwrites=listed)
        channel.nsfw = nsfw
        return channel.id

    def shares(self, source, destination):
        state = discord.Client(intents=discord.Intents(guilds=True))._connection
        state.user = discord.ClientUser(state=state, data=serializers.user_payload(self.backend.bot_user))
        guild = discord.Guild(data=serializers.guild_create_payload(self.backend, self.guild), state=state)
        return Audience(guild.get_channel(destination)).may_read(guild.get_channel(source))

    def has_outsider(self, source, destination, people, roles):
        needed = VIEW | HISTORY | (CONNECT if self.backend.channels[source].type == VOICE else 0)
        for person, held in itertools.product(people, itertools.product([False, True], repeat=len(roles))):
            self.guild.members[person].role_ids = list(itertools.compress(roles, held))
            there, here = (
                self.backend.compute_permissions(self.guild.id, person, c) for c in (source, destination)
            )
            if here & VIEW and there & needed != needed:
                return True
        return False


def test_the_proof_agrees_with_trying_every_member():
    rng = random.Random(7)

    def some(chance):
        return sum(flag for flag in (VIEW, HISTORY, CONNECT) if rng.random() < chance)

    verdicts = []
    for _ in range(1500):
        server = Server()
        server.guild.everyone_role.permissions = some(0.8)
        roles = [server.role(some(0.4) | ADMINISTRATOR * (rng.random() < 0.1)) for _ in range(4)]
        people = [server.person() for _ in range(3)]
        targets = [server.everyone, server.bot_role, server.guild.owner_id, *roles, *people[1:]]
        source, destination = (
            server.channel(
                [(target, some(0.4), some(0.3)) for target in targets if rng.random() < 0.35],
                kind=rng.choice([TEXT, TEXT, VOICE]),
            )
            for _ in range(2)
        )
        verdicts.append(server.shares(source, destination))
        assert verdicts[-1] != server.has_outsider(source, destination, people, roles)
    assert 200 < sum(verdicts) < 1300


@pytest.fixture
def server():
    return Server()


def test_channels_behind_one_role_share_with_each_other_only(server):
    staff, artists = server.role(), server.role()
    desk, lounge, studio = (
        server.channel([(server.everyone, 0, VIEW), (role, VIEW, 0)]) for role in (staff, staff, artists)
    )
    general = server.channel()
    assert server.shares(desk, lounge) and server.shares(lounge, desk) and server.shares(general, desk)
    assert not server.shares(desk, general) and not server.shares(desk, studio)


def test_age_restricted_text_stays_among_adults(server):
    general, late, later = server.channel(), server.channel(nsfw=True), server.channel(nsfw=True)
    assert server.shares(general, late) and server.shares(late, later)
    assert not server.shares(late, general)


def test_hidden_and_unknown_channels_prove_nothing(server):
    closed = [(server.everyone, 0, VIEW)]
    hidden, vault = server.channel(closed, seen=False), server.channel(closed)
    assert not server.shares(vault, hidden)
    assert not server.shares(hidden, vault)
    assert not server.shares(12345, vault)
