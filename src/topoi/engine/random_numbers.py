"""Random draws that depend only on a key and a position, so on no thread and no earlier draw."""

import hashlib
from functools import cache

import numpy as np
from numpy import uint64

from topoi.engine import simd
from topoi.engine.jit import inlined, kernel

# Indices are unsigned throughout the kernels: Numba tests every signed index for wrap-around.
Index = uint64 | int  # To mypy, a range of unsigned numbers yields plain integers.
STEP = uint64(simd.LANES)


@cache
def mixed(number: int) -> int:
    """A 64-bit hash of a small number, to give parts of one sweep streams of their own."""
    return int.from_bytes(hashlib.blake2b(number.to_bytes(8), digest_size=8).digest())


@inlined
def uniform(key: uint64, position: Index) -> np.float32:
    """A number in [0, 1): the output at `position` of the SplitMix64 stream that starts at `key`."""
    bits = key + position * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> uint64(27))) * uint64(0x94D049BB133111EB)
    return np.float32(np.int32(bits >> uint64(40))) * np.float32(2.0**-24)


@inlined
def draw(running_sums: np.ndarray, start: uint64, width: uint64, chance: np.float32) -> uint64:
    """A column with probability in proportion to its weight, found without a branch.

    Each lane of the row at `start` holds a running sum of its own weights. The lane totals choose
    a lane, and the number of its sums below the threshold is the vector within that lane.
    Rounding can, about once in ten million draws, name a column that has no weight.
    """
    lane_ends = simd.prefix_sums(simd.load(running_sums, start + width - STEP))
    return column_at(running_sums, start, width, lane_ends, simd.lane(lane_ends, simd.LANES - 1) * chance)


@inlined
def column_at(
    running_sums: np.ndarray, start: uint64, width: uint64, lane_ends: simd.Vector, mass: np.float32
) -> uint64:
    """The column in which the weights pass `mass`, given the prefix sums of the lanes' totals."""
    last = start + width - STEP
    threshold = simd.broadcast(mass)
    lane = simd.count_at_most(lane_ends, threshold) % STEP
    within_lane = threshold - simd.shifted(lane_ends)
    below = simd.zeros()
    for position in range(start, last, STEP):
        below = simd.add_where_at_most(below, simd.load(running_sums, position), within_lane)
    return simd.integer_lane(below, lane) * STEP + lane


@kernel
def fill_at_random(topics: np.ndarray, n_topics: int, key: uint64) -> None:
    for position in range(len(topics)):
        topics[position] = int(np.float64(uniform(key, uint64(position))) * n_topics)


@kernel
def fill_by_word(topics: np.ndarray, words: np.ndarray, running_sums: np.ndarray, key: uint64) -> None:
    """Draw each token's topic from its word's row of weights, given as running sums."""
    for position in range(len(topics)):
        sums = running_sums[words[position]]
        topics[position] = np.searchsorted(sums, sums[-1] * uniform(key, uint64(position)), side="right")
