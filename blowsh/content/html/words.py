"""The words of many short texts at once, and what the model has learnt about single words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]

_START = "\0"
"""Opens each text. The parser lets no NUL through."""
_WORD = re.compile(r"[a-z]+|<\w+>|[\0©@|$€£]")


class Words:
    def __init__(self, joined: str) -> None:
        self.tokens: list[str] = _WORD.findall(joined.lower())
        self.starts = np.flatnonzero(self.look_up({_START: 1}))
        """For each text, the place of the mark before its first word."""

    @staticmethod
    def join(texts: Iterable[str]) -> str:
        return _START + _START.join(texts)

    def look_up(self, numbers: Mapping[str, int]) -> Ints:
        return np.fromiter(map(numbers.get, self.tokens, repeat(0)), np.intp, len(self.tokens))


class Lexicon:
    """For each word: how often it marks content, and how it differs from its surroundings."""

    def __init__(self, scores: Mapping[str, Sequence[float]]) -> None:
        self._rows = {word: row for row, word in enumerate(scores, 1)}
        self._table = np.array([(0, 0), *scores.values()], dtype=float).T

    def judge(self, words: Words) -> Floats:
        """For each text, the lowest, highest and summed values of both scores."""
        scores = self._table[:, words.look_up(self._rows)]
        ways = (np.minimum, np.maximum, np.add)
        return np.concatenate([way.reduceat(scores, words.starts, axis=1) for way in ways])
