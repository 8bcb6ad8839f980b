import json

import pytest

from bot.platforms.terminal.demo import SAMPLE


@pytest.fixture
def sample(myna):
    assert myna("import", SAMPLE).code == 0
    return myna


@pytest.fixture
def learn(myna, tmp_path):
    """Import what each keyword's author said."""

    def write(**said):
        rows = [{"author": author, "text": text} for author, texts in said.items() for text in texts]
        (tmp_path / "chat.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return myna("import", "chat.jsonl", "--json").json

    return write
