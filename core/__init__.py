"""The mathematics of Myna: Markov chains and text models, with no database or chat library."""

from core.background import Background, typical_words
from core.chain import MarkovChain
from core.composer import Wish, compose
from core.conversation import Conversation, converse, respond
from core.errors import NothingNew, UnknownWord
from core.ngrams import NGramChain
from core.sentences import SentenceGenerator
from core.tokens import START, STOP, Unit
from core.voice import Voice

__all__ = [
    "START",
    "STOP",
    "Background",
    "Conversation",
    "MarkovChain",
    "NGramChain",
    "NothingNew",
    "SentenceGenerator",
    "Unit",
    "UnknownWord",
    "Voice",
    "Wish",
    "compose",
    "converse",
    "respond",
    "typical_words",
]
