"""Chains as tables and charts. SciPy and Matplotlib load only when a report needs them."""

from bot.reports.chains import chain_report, walk_report, words_report
from bot.reports.matrix import parse_chain
from bot.reports.panels import DIAGRAM_STATES
from bot.reports.speakers import speakers_report

__all__ = ["DIAGRAM_STATES", "chain_report", "parse_chain", "speakers_report", "walk_report", "words_report"]
