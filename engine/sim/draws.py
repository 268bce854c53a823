"""Random draws. Raw PCG64 words are stable across NumPy releases, so sessions keep replaying."""

from collections.abc import Callable
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Stream(IntEnum):
    TRAINING = 0
    SELECTION = 1
    HELD_OUT = 2
    BOOTSTRAP = 3
    BLIND = 4
    CALIBRATION = 5
    GRID = 6
    FAULTS = 7


def raw_words(seed: int, stream: Stream, count: int, skip: int = 0) -> NDArray[np.uint64]:
    generator = np.random.PCG64(np.random.SeedSequence([seed, int(stream)]))
    generator.advance(skip)
    return generator.random_raw(count)


def episode_words(seed: int, stream: Stream, days: int, episodes: range) -> NDArray[np.uint64]:
    """[episode, day, 3]: the market's draw, our hotel's and the rival's."""
    words = raw_words(seed, stream, len(episodes) * days * 3, episodes.start * days * 3)
    return words.reshape(len(episodes), days, 3)


def uniforms(seed: int, stream: Stream, count: int) -> NDArray[np.float64]:
    return (raw_words(seed, stream, count) >> np.uint64(32)) / 2.0**32


def whole_numbers(seed: int, stream: Stream) -> Callable[[int, int], int]:
    """A function that draws the stream's next number from a lowest to a highest."""
    generator = np.random.PCG64(np.random.SeedSequence([seed, int(stream)]))
    return lambda low, high: low + ((int(generator.random_raw()) >> 32) * (high - low + 1) >> 32)
