"""A shoe of real cards, and the random numbers that shuffle it.

The simulator's state lives in numpy records, which compiled code passes as plain pointers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyzer.game.cards import FACE_NAMES, RANKS, TEN
from analyzer.game.shoe import MAX_CARDS, Shoe
from analyzer.support.jit import device

Record = Any
"""One element of a numpy array with named fields."""

SHOE = np.dtype(
    [
        ("random", "u8", 4),  # the state of an SFC64 generator
        ("size", "i8"),
        ("cut", "i8"),  # shuffle after a round that leaves this many cards dealt
        ("step", "i8"),  # 1, or 0 where a dealt card is replaced
        ("next", "i8"),  # cards[next:end] may still be dealt
        ("end", "i8"),
        ("discards", "i8"),  # cards[:discards] went in earlier rounds
        ("cards", "u1", MAX_CARDS),  # faces
    ],
    align=True,
)

_LOW_WORD = np.uint64(0xFFFF_FFFF)


def faces_of(shoe: Shoe) -> NDArray[np.uint8]:
    """Every card of the shoe. Only whole decks say which tens are jacks, queens and kings."""
    if shoe.whole_decks or shoe == Shoe.of_decks("infinite"):
        return np.repeat(np.arange(len(FACE_NAMES), dtype=np.uint8), shoe.counts[0])
    return np.repeat(np.arange(RANKS, dtype=np.uint8), shoe.counts)


def empty_shoe(shoe: Shoe, cut: int) -> Record:
    """A shoe of this size, for `start_stream` to fill."""
    record = np.zeros(1, SHOE)[0]
    record["size"], record["cut"], record["step"] = shoe.size, cut, not shoe.infinite
    return record


def start_stream(record: Record, faces: NDArray[np.uint8], seed: int, stream: int) -> None:
    """Put every card back in order, and take up one of a seed's independent streams."""
    generator = np.random.SFC64(np.random.SeedSequence(seed, spawn_key=(stream,)))
    record["random"] = generator.state["state"]["state"]
    record["cards"][: len(faces)] = faces
    record["next"], record["end"], record["discards"] = 0, len(faces), 0


@device
def random_word(shoe: Record) -> np.uint64:
    """The next 64 bits of SFC64, as numpy's generator of that name would give them."""
    state = shoe.random
    a, b, c, counter = state[0], state[1], state[2], state[3]
    word = a + b + counter
    state[0] = b ^ (b >> np.uint64(11))
    state[1] = c + (c << np.uint64(3))
    state[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + word
    state[3] = counter + np.uint64(1)
    return word


@device
def random_below(shoe: Record, count: int) -> int:
    """A whole number under `count` (at most 2³²), all equally likely, by Lemire's method."""
    bound = np.uint64(count)
    while True:
        product = (random_word(shoe) >> np.uint64(32)) * bound
        low = product & _LOW_WORD
        # Rejecting the 2³² mod count lowest products leaves every answer as many as any other.
        if low >= bound or low >= (_LOW_WORD + np.uint64(1)) % bound:
            return int(np.int64(product >> np.uint64(32)))


@device
def draw(shoe: Record) -> int:
    """The next card's face: one step of a Fisher–Yates shuffle, made when it is needed."""
    if shoe.next == shoe.end:
        # The shoe ran out in mid-round, so the round is finished from the discards.
        shoe.next, shoe.end = 0, shoe.discards
    top = shoe.next
    here, chosen = np.uint64(top), np.uint64(top + random_below(shoe, shoe.end - top))
    face = shoe.cards[chosen]
    shoe.cards[chosen] = shoe.cards[here]
    shoe.cards[here] = face
    shoe.next = top + shoe.step
    return np.int64(face)  # type: ignore[return-value]


@device
def ran_out(shoe: Record) -> bool:
    return shoe.end != shoe.size


@device
def clear_table(shoe: Record) -> bool:
    """Discard a round's cards, and shuffle if the cut card is out. Says whether it was."""
    shuffles = shoe.next >= shoe.cut or ran_out(shoe)
    if shuffles:
        shoe.next, shoe.end = 0, shoe.size
    shoe.discards = shoe.next
    return shuffles


@device
def rank_of(face: int) -> int:
    return min(face, TEN)
