"""Random draws. Raw PCG64 words are stable across NumPy releases, so sessions keep replaying."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Stream(IntEnum):
    """The independent streams of draws that one seed gives. Stored sessions fix their numbers."""

    TRAINING = 0
    SELECTION = 1
    HELD_OUT = 2
    BOOTSTRAP = 3
    BLIND = 4
    CALIBRATION = 5
    GRID = 6
    FAULTS = 7


def raw_words(seed: int, stream: Stream, count: int, skip: int = 0) -> NDArray[np.uint64]:
    """Return `count` random 64-bit words of a stream, after skipping its first `skip`."""
    generator = np.random.PCG64(np.random.SeedSequence([seed, int(stream)]))
    generator.advance(skip)
    return generator.random_raw(count)


def episode_words(seed: int, stream: Stream, days: int, episodes: range) -> NDArray[np.uint64]:
    """Return the random words of these episodes, shaped [episode, day, 3].

    A day's three words are for the market, for our hotel's demand and for the rival's.
    """
    words = raw_words(seed, stream, len(episodes) * days * 3, episodes.start * days * 3)
    return words.reshape(len(episodes), days, 3)


def uniforms(seed: int, stream: Stream, count: int) -> NDArray[np.float64]:
    """Return the first `count` draws of a stream, as numbers from 0 up to but not including 1."""
    return (raw_words(seed, stream, count) >> np.uint64(32)) / 2.0**32


def whole_numbers(seed: int, stream: Stream) -> Callable[[int, int], int]:
    """Return a function that draws the next whole number from `low` to `high` inclusive."""
    generator = np.random.PCG64(np.random.SeedSequence([seed, int(stream)]))
    return lambda low, high: low + ((int(generator.random_raw()) >> 32) * (high - low + 1) >> 32)
