import math
import random
import string

import pytest

from core.gibberish import GibberishDetector

FIRST = """ada amir anna ben carla chen daniel diego elena emma farah george hana isaac jack james julia
karen leo lucia maria martin nadia oliver omar peter priya rachel robert sara
simon teresa thomas victor wendy yusuf"""
LAST = """adams baker carter cooper davies edwards fisher garcia harris ito jensen kumar larsen meyer novak
ortiz parker quinn reed richards santos schmidt teacher turner ueda vance walker young zimmer"""
NAMES = [f"{first}.{last}" for first in FIRST.split() for last in LAST.split()]
CHAT = """Morning all, is anyone else seeing the build fail after yesterday's change?
I think the trouble started when we moved the tests into another folder.
Could you please check whether the server still answers? Nothing loads for me.
That sounds right, though I would rather wait until Friday before making a release.
Thanks for looking into this so quickly; lunch is on me next time we meet in town.
We should write these things down somewhere, because people keep asking the same questions."""


@pytest.fixture(scope="module")
def names():
    return GibberishDetector(NAMES[::2])


@pytest.mark.parametrize(
    "text", ["jack.reacher", "Jack Reacher", "JACK_REACHER", "María", "x", "Jo", "田中太郎", "?!", ""]
)
def test_names_pass(names, text):
    verdict = names.judge(text)
    assert verdict.gibberish is False
    assert 0 <= verdict.score < math.inf


@pytest.mark.parametrize(
    "text", ["fgsdgtqh", "dgwdtbghtwh", "FGSDGTQH", "asdfghjkl", "sdkj;fhsk djfh", "x7k2q9zp"]
)
def test_mash_does_not(names, text):
    verdict = names.judge(text)
    assert verdict.gibberish is True
    assert verdict.score < 0


def test_held_out_names_pass(names):
    assert sum(names.judge(name).gibberish for name in NAMES[1::2]) <= 0.02 * len(NAMES[1::2])


@pytest.mark.parametrize("keys", [string.ascii_lowercase, string.ascii_letters + string.digits, "asdfghjkl"])
def test_random_keys_are_flagged(names, keys):
    rng = random.Random(0)
    assert sum(names.judge("".join(rng.choices(keys, k=10))).gibberish for _ in range(200)) >= 190


def test_the_threshold_gives_way_to_a_voice_with_odd_words(names):
    rng = random.Random(0)
    codes = ["".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(600)]
    tolerant = GibberishDetector(NAMES + codes[:400])
    assert sum(tolerant.judge(code).gibberish for code in codes[400:]) < 20
    assert sum(names.judge(code).gibberish for code in codes[400:]) > 180


@pytest.mark.parametrize("alphabet", [string.ascii_lowercase, "абцдефгхижклмнопщрстувшчыз"])
def test_chat_is_learned_by_words_in_its_own_script(alphabet):
    script = str.maketrans(string.ascii_lowercase, alphabet)
    detector = GibberishDetector(CHAT.lower().translate(script).splitlines())
    assert not detector.judge("other mornings".translate(script)).gibberish
    assert detector.judge("dgwdtbghtwh".translate(script)).gibberish


def test_order_and_repeats_change_nothing(names):
    again = GibberishDetector(iter(NAMES[::2][::-1] * 2))
    assert again.judge("someone") == names.judge("someone")
    assert again.nbytes == names.nbytes


@pytest.mark.parametrize("texts", [[], ["..."], ["the same few words"] * 500])
def test_too_little_to_calibrate_on(texts):
    with pytest.raises(ValueError, match="at least 50 different words"):
        GibberishDetector(texts)
