"""Boosted decision trees, evaluated all at once with bit masks.

Walking hundreds of trees for every run would be slow in Python. This is the QuickScorer idea
instead: each leaf is one bit of a long integer, a feature's value selects a mask of the leaves it
leaves possible, and after all masks are combined each tree's lowest remaining bit is its answer.
"""

import json
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, reduce
from importlib.resources import files
from itertools import accumulate
from operator import and_, getitem
from typing import TypeAlias

Tree: TypeAlias = "int | tuple[int, float, Tree, Tree]"
"""A leaf's value, or (feature, threshold, tree if at most the threshold, tree if above)."""

LEAF_SCALE = 1000
"""Leaf values are log-odds times this."""


class Forest:
    def __init__(self, trees: Sequence[Tree]) -> None:
        leaves: list[int] = []
        ruled_out: dict[int, dict[float, int]] = defaultdict(lambda: defaultdict(int))

        def add(tree: Tree) -> None:
            if isinstance(tree, int):
                leaves.append(tree)
                return
            feature, threshold, at_most, above = tree
            first = len(leaves)
            add(at_most)
            ruled_out[feature][threshold] |= (1 << len(leaves)) - (1 << first)
            add(above)

        self._first_leaves = 0
        for tree in trees:
            self._first_leaves |= 1 << len(leaves)
            add(tree)

        self._all_leaves = (1 << len(leaves)) - 1
        self._thresholds = [sorted(ruled_out[f]) for f in range(max(ruled_out, default=0) + 1)]
        self._masks = [
            list(accumulate((~ruled_out[f][t] for t in thresholds), and_, initial=self._all_leaves))
            for f, thresholds in enumerate(self._thresholds)
        ]
        # The chosen leaves are summed one binary digit at a time, by counting bits.
        lowest = min(leaves)
        self._base = lowest * len(trees)
        self._digits = [
            int("".join(str((leaf - lowest) >> digit & 1) for leaf in reversed(leaves)), 2)
            for digit in range((max(leaves) - lowest).bit_length())
        ]

    def chance(self, row: Sequence[float]) -> float:
        """The probability, from 0 to 1, that the trees give to a row of features."""
        masks = map(getitem, self._masks, map(bisect_left, self._thresholds, row))
        possible: int = reduce(and_, masks)
        chosen = possible ^ (possible & (possible - self._first_leaves))
        total = self._base
        for digit, plane in enumerate(self._digits):
            total += (chosen & plane).bit_count() << digit
        return 1 / (1 + math.exp(-total / LEAF_SCALE))


@cache
def load_forests() -> tuple[Forest, Forest]:
    """The shipped model: one forest that judges runs alone and one that judges them in context."""
    model = json.loads(files(__package__).joinpath("model.json").read_bytes())
    return Forest(model["runs"]), Forest(model["context"])
