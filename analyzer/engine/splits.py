"""A split as a weighted sum of one split hand's values.

Let T take one more pair card out of the shoe. By inclusion and exclusion, "a card went to
another hand and was not a pair card" is the operator 1 − T. Each way that the second cards can
fall is then a polynomial in T, applied to the value of a single hand.
"""

from collections.abc import Iterator
from functools import cache
from math import comb


@cache
def split_terms(most_hands: int) -> tuple[tuple[int, int], ...]:
    """For k = 0, 1, ... more pair cards out, how many times a split counts two kinds of hand.

    The first kind drew a card of another rank. The second drew a pair card and could not split.
    """
    terms = [[0, 0] for _ in range(2 * most_hands - 3)]
    for resplits, unpaired, unchecked in _ways(most_hands, hands=2, unpaired=0):
        for conditions, count, kinds in (
            (unpaired - 1, unpaired, [0]),
            (unpaired, unchecked, [0, 1]),
        ):
            for more in range(conditions + 1 if count else 0):
                for kind in kinds:
                    terms[resplits + more][kind] += count * (-1) ** more * comb(conditions, more)
    return tuple((other, paired) for other, paired in terms)


def _ways(most_hands: int, hands: int, unpaired: int) -> Iterator[tuple[int, int, int]]:
    """Each order of second cards, as the numbers of resplits, of hands that drew another rank
    while they could resplit, and of hands dealt to after the limit was reached."""
    if hands in (most_hands, unpaired):
        yield hands - 2, unpaired, hands - unpaired
    else:
        yield from _ways(most_hands, hands + 1, unpaired)
        yield from _ways(most_hands, hands, unpaired + 1)
