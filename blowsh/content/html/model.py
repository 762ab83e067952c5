"""The learned model that says how likely each run of text is to be content."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from blowsh.content.html.features import describe_runs
from blowsh.content.html.forest import Forest
from blowsh.content.html.head import Head
from blowsh.content.html.layout import Box
from blowsh.content.html.shape import Shape
from blowsh.content.html.words import Floats, Lexicon


@dataclass(frozen=True, slots=True)
class Model:
    names: Lexicon
    openings: Lexicon
    forest: Forest

    def chances(self, shape: Shape, head: Head, title: Box | None) -> Floats:
        return self.forest.chances(describe_runs(shape, head, title, self.names, self.openings))


def load_model(stored: Mapping[str, Any]) -> Model:
    return Model(Lexicon(stored["names"]), Lexicon(stored["openings"]), Forest(stored["trees"]))


@cache
def shipped_model() -> Model:
    return load_model(json.loads(files(__package__).joinpath("model.json").read_bytes()))
