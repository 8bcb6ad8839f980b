"""A community's voices by name, and what each may not say."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from weakref import WeakKeyDictionary

from bot.corpus.blocks import Blocklist
from bot.store.communities import Roster, VoiceRow
from bot.store.vault import Vault

MENTION = re.compile(r"<@!?(\w+)(?:\|[^>]*)?>")
HIDDEN_NAME = "Someone"


class Directory:
    def __init__(self, roster: Roster, vault: Vault) -> None:
        self._members = roster.members
        self._lists = {owner: Blocklist(phrases) for owner, phrases in roster.blocks.items()}
        self.blocklist = self._lists.get("", Blocklist(()))
        owners = {v.id: vault.digest(v.user) for v in roster.members.values()} if self._lists else {}
        self.own_blocklists = {v: self._lists[owner] for v, owner in owners.items() if owner in self._lists}
        self.labels: dict[int, str] = {}
        self._named: dict[str, list[VoiceRow]] = defaultdict(list)
        namesakes: dict[str, list[VoiceRow]] = defaultdict(list)
        for voice in roster.voices.values():
            namesakes[self.shown(voice.name, owners.get(voice.id, ""))].append(voice)
        for name, group in namesakes.items():
            labels = [name] if len(group) == 1 else _numbered(name, len(group), namesakes)
            for voice, label in zip(group, labels, strict=True):
                self.labels[voice.id] = label
                for spelling in {name.casefold(), label.casefold()}:
                    self._named[spelling].append(voice)

    def find(self, text: str) -> list[VoiceRow]:
        """The voices that a name, a mention or an id may mean. An exact name wins."""
        text = " ".join(text.split())
        if mention := MENTION.fullmatch(text):
            return [self._members[mention[1]]] if mention[1] in self._members else []
        for name in (text, text.removeprefix("@")):
            if found := self._named.get(name.casefold()):
                return [voice for voice in found if self.labels[voice.id] == name] or found
        return [self._members[text]] if text in self._members else []

    def shown(self, name: str, owner: str) -> str:
        """A name is output too, so it is hidden if the community or its owner, a digest, has blocked it."""
        name = " ".join(name.split())
        allowed = self.blocklist.allows(name) and self._lists.get(owner, self.blocklist).allows(name)
        return name if name and allowed else HIDDEN_NAME

    def allows(self, voices: Iterable[int], text: str) -> bool:
        """Whether these voices may say it."""
        own = (self.own_blocklists[voice] for voice in voices if voice in self.own_blocklists)
        return self.blocklist.allows(text) and all(blocklist.allows(text) for blocklist in own)


def _numbered(name: str, count: int, taken: Container[str]) -> list[str]:
    candidates = (f"{name} ({n})" for n in range(1, 2**31))
    free = (label for label in candidates if label not in taken)
    return [next(free) for _ in range(count)]


_directories: WeakKeyDictionary[Roster, Directory] = WeakKeyDictionary()


def directory_of(roster: Roster, vault: Vault) -> Directory:
    if roster not in _directories:
        _directories[roster] = Directory(roster, vault)
    return _directories[roster]
