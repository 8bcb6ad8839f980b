import doctest
from pathlib import Path

import pytest

from core import ngrams, sentences, voice


def test_the_manuals_examples():
    manual = Path(__file__).parents[2] / "docs" / "core.md"
    failed, attempted = doctest.testfile(str(manual), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed


@pytest.mark.parametrize("module", [ngrams, sentences, voice])
def test_the_docstrings_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
