import json
import os
from typing import NamedTuple

import pytest

from bot.cli.dispatch import dispatch


class Outcome(NamedTuple):
    code: int
    output: str
    errors: str

    @property
    def json(self):
        assert self.code == 0, self.errors
        return json.loads(self.output)


@pytest.fixture
def myna(tmp_path, monkeypatch, capsys):
    """The `myna` command, run in this process on a store of its own."""
    for name in [name for name in os.environ if name.startswith("MYNA_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("MYNA_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = dispatch([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run
