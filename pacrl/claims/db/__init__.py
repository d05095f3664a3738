"""The claims of Dann and Brunskill (NeurIPS 2015), in the order in which the book proves them.

Verdicts are about the NeurIPS main text, which we read as extracted text and without its supplement.
"""

from typing import TYPE_CHECKING

from pacrl import _lazy

if TYPE_CHECKING:
    from . import constant_m as constant_m, lemma_2 as lemma_2, lemma_2_rounded_down as lemma_2_rounded_down
else:
    __getattr__ = _lazy.attach(__name__)[1]

#: Each has a tuple ``CLAIMS``. They are slow to import, so `pacrl.claims` loads only those that it needs.
MODULES = (
    "confidence_sets",
    "lemma_1",
    "planning",
    "lemma_2",
    "lemma_2_rounded_down",
    "lemma_4",
    "value_error",
    "constant_m",
    "lemma_3",
    "mistake_count",
    "printed_loop",
    "long_queue",
    "theorem_1",
    "unknown_rewards",
    "theorem_2",
    "lottery",
    "discussion",
)
