"""Boosted decision trees of the kind that ask one question at each level.

A leaf's number is then just its answers as bits, so all trees judge all runs in a few array steps.
"""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from blowsh.content.html.features import Features
from blowsh.content.html.words import Floats

LEAF_SCALE = 1000
"""Leaf values are log-odds times this."""
_RUNS_AT_ONCE = 1024


class Tree(TypedDict):
    splits: list[tuple[int, float]]
    """(feature, threshold). Being above the first sets the lowest bit."""
    leaves: list[int]


class Forest:
    def __init__(self, trees: Sequence[Tree]) -> None:
        questions: dict[tuple[int, float], int] = {}
        asked = [
            [questions.setdefault((feature, limit), len(questions)) for feature, limit in splits]
            for splits in (tree["splits"] for tree in trees)
        ]
        self._levels = np.array(asked).T[::-1]
        self._features = np.array([feature for feature, _ in questions])
        self._thresholds = np.array([[limit] for _, limit in questions], dtype=np.float32)
        leaves = np.array([tree["leaves"] for tree in trees], dtype=np.int16)
        self._first_leaves = np.arange(0, leaves.size, leaves.shape[1])[:, None]
        self._leaves = leaves.ravel()

    def chances(self, features: Features) -> Floats:
        """For each run, the probability that it is content."""
        parts = range(0, features.shape[1], _RUNS_AT_ONCE)
        totals = np.concatenate([self._total(features[:, at : at + _RUNS_AT_ONCE]) for at in parts])
        chances: Floats = 1 / (1 + np.exp(totals / -LEAF_SCALE))
        return chances

    def _total(self, features: Features) -> Floats:
        answers = (features[self._features] > self._thresholds).view(np.uint8)
        leaf = answers[self._levels[0]]
        for level in self._levels[1:]:
            leaf += leaf
            leaf += answers[level]
        total: Floats = self._leaves.take(leaf + self._first_leaves).sum(axis=0, dtype=np.int32)
        return total
