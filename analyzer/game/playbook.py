"""A strategy written out as arrays: every decision, ready to look up.

Ranks index from 0 (ace) to 9 (ten), and hands as in `hands`. `other` is the other starting
hand after any switch; a one-hand game has the single `other` 0.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNSPLIT = 0
"""The `origin` of a starting hand. A hand split from a pair of the rank r has origin 1 + r."""
ORIGINS = 11


class HandPlay(NamedTuple):
    """How hands are played. Every entry is legal; a player who splits resplits when allowed."""

    first: NDArray[np.int8]
    """[other, two-card hand, up]: a starting hand's first Action."""
    after_split: NDArray[np.int8]
    """[other, pair rank, second card, up]: stand, hit or double on a hand not split again."""
    hits: NDArray[np.uint16]
    """[other, origin, hand]: for three or more cards, bit `up` is set if the hand hits."""


class Playbook(NamedTuple):
    """A whole round's decisions. In a one-hand game the axes b1 and b2 have length 1."""

    insure: NDArray[np.bool_]
    """[a1, a2, b1, b2]: whether to insure the hands (a1, a2) and (b1, b2) against an ace."""
    switch: NDArray[np.bool_]
    """[a1, a2, b1, b2, up]: whether to switch."""
    hands: HandPlay
