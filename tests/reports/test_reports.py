import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from bot.errors import UserError
from bot.reports import DIAGRAM_STATES, chain_report, parse_chain, speakers_report, walk_report, words_report
from bot.reports.canvas import PAGE, name_of
from bot.reports.panels import Label, percent
from core.chain import MarkovChain
from core.speakers import Post, SpeakerLog

# Matplotlib warns of every letter that it has to draw as a box.
pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NAMES = {n: f"person {n}" for n in range(30)}
AWKWARD = [
    "田中さん",
    "🦄 Sam 👨‍👩‍👧",
    "$\\frac{$\nx",
    "محمد\u202e",
    "W" * 4000,
    "\U0010fffe\x00",
    "e" + "\u0301" * 30,
]


def turns_of(speakers):
    log = SpeakerLog()
    log.update([Post(n, int(who), 0) for n, who in enumerate(speakers)])
    return log.summary()


def table(reply, title):
    return next(list(table.rows) for table in reply.tables if table.title.startswith(title))


def check_chart(reply):
    """The chart is a PNG whose drawing stays clear of its lower edge."""
    image = Image.open(BytesIO(reply.chart.draw()))
    assert (image.format, image.width) == ("PNG", 1080)
    assert len(image.getcolors(10**6)) > 50
    assert image.crop((0, image.height - 8, 1080, image.height)).getcolors() == [
        (8640, (*bytes.fromhex(PAGE[1:]),))
    ]
    assert 20 < len(reply.chart.alt) <= 1024


@pytest.fixture
def crowd():
    return turns_of([*np.random.default_rng(0).integers(30, size=900), *[3, 4] * 60, *[3, 5] * 4])


def test_speakers(crowd):
    reply = speakers_report(crowd, NAMES)
    shares = json.loads(json.dumps(reply.data))["distribution"]
    assert set(shares) == set(NAMES.values())
    assert shares["person 3"] == pytest.approx(crowd.turns[3] / crowd.turns.sum())
    assert table(reply, "Long-run")[0] == ("person 3", percent(shares["person 3"]))
    assert [row[0] for row in table(reply, "Answer each other")] == ["person 3 & person 4"]
    assert {row[0] for row in table(reply, "Draws replies")[:2]} == {"person 3", "person 4"}
    assert table(reply, "Closes") == [("person 5", "100.0%")]
    assert "person 3" in reply.chart.alt
    check_chart(reply)


def test_one_person_in_focus():
    reply = speakers_report(turns_of("0120121"), NAMES, focus=1)
    assert reply.text == "42.9% of turns in the long run, number 1 of 3 speakers."
    assert table(reply, "Whom they answer") == [("person 0", "66.7%"), ("person 2", "33.3%")]
    assert table(reply, "Who answers them") == [("person 2", "100.0%")]
    check_chart(reply)


@pytest.mark.parametrize("focus", [None, 7])
def test_one_speaker_gets_a_chart(focus):
    reply = speakers_report(turns_of("77"), NAMES, focus)
    assert reply.data == {"distribution": {"person 7": 1}}
    check_chart(reply)


def test_nothing_to_report():
    with pytest.raises(UserError, match="no turns"):
        speakers_report(turns_of("12"), NAMES, focus=3)


def test_only_a_small_chain_gets_a_diagram(crowd):
    assert "State diagram" in speakers_report(turns_of("1213"), NAMES).chart.alt
    assert "State diagram" not in speakers_report(crowd, NAMES).chart.alt


def test_awkward_names():
    log, names = turns_of("0123456" * 3), dict(enumerate(AWKWARD))
    for focus in None, 1, 5:
        check_chart(speakers_report(log, names, focus))
    reply = chain_report(MarkovChain.from_counts(np.ones((7, 7)), AWKWARD))
    assert list(reply.data["distribution"]) == AWKWARD
    assert all(len(name) < 50 and "\n" not in name for name, _ in table(reply, "Long-run"))
    check_chart(reply)


def test_a_name_that_no_font_has_is_numbered_as_in_the_table():
    label = Label(3, "\U0010fffe Sam")
    assert name_of(label) == "#3 Sam"
    assert str(label).endswith("(#3)")
    assert name_of(Label(3, "Zoë Мир")) == str(Label(3, "Zoë Мир")) == "Zoë Мир"


def test_a_typed_chain():
    reply = chain_report(parse_chain("0.7 0.6; 0.3 0.4", "hot,cold"))
    assert reply.data["distribution"] == pytest.approx({"hot": 2 / 3, "cold": 1 / 3})
    assert table(reply, "Long-run") == [("hot", "66.7%"), ("cold", "33.3%")]
    assert "from hot to hot, at 70.0%" in reply.chart.alt


@pytest.mark.parametrize("size", [1, 2, 3, 6, 10, 11, DIAGRAM_STATES, 60])
def test_chains_of_every_size(size):
    counts = np.random.default_rng(size).random((size, size)) < 3 / size
    reply = chain_report(MarkovChain.from_counts(counts, [f"{n} long state name" for n in range(size)]))
    assert len(table(reply, "Long-run")) == size
    check_chart(reply)


def test_words():
    shares = {f"word{n}": n / 4950 for n in range(100)}
    reply = words_report("Ada", shares, [("tea", 2.5), ("engine", 31.2)], None)
    assert reply.data["distribution"] == shares
    assert table(reply, "Long-run")[0] == ("word99", "2.0%")
    assert table(reply, "Typical") == [("engine", "31×"), ("tea", "2.5×")]
    check_chart(reply)


def test_the_tallest_chart_fits():
    words = [f"word{n}" for n in range(DIAGRAM_STATES)]
    small = MarkovChain.from_counts(np.eye(len(words)), words)
    reply = words_report("Ada", dict.fromkeys(words, 1 / len(words)), [(word, 2) for word in words], small)
    assert "State diagram" in reply.chart.alt
    check_chart(reply)


def test_charts_drawn_at_once_do_not_disturb_each_other():
    charts = [
        speakers_report(turns_of(said), dict(enumerate(AWKWARD))).chart for said in ("0102", "3456")
    ] * 3
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda chart: chart.draw(), charts)) == [chart.draw() for chart in charts]


def test_walk():
    reply = walk_report("A walk", ["hot", "cold", "cold"], [0.3, 0.4])
    assert reply.tables[0].rows == [("hot", ""), ("cold", "30.0%"), ("cold", "40.0%")]
    assert reply.data == {"states": ["hot", "cold", "cold"], "probabilities": [0.3, 0.4]}
    assert walk_report("A walk", ["hot"], []).text == "0 steps from hot to hot."


def test_a_long_walk_is_cut_but_its_data_is_whole():
    reply = walk_report("A walk", ["a"] * 5000, [1.0] * 4999)
    assert (len(reply.tables[0].rows), len(reply.data["states"])) == (200, 5000)
    assert "first 200" in reply.note


def test_percent_keeps_one_decimal_and_never_rounds_to_none_or_all():
    shares = [0, 1e-9, 0.0042, 0.1, 0.99999, 1]
    assert [percent(share) for share in shares] == ["0.0%", "<0.1%", "0.4%", "10.0%", ">99.9%", "100.0%"]


def test_importing_reports_is_cheap():
    code = "import sys, bot.reports; print({'numpy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
