"""The learned model that says how likely each run of text is to be content."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from blowsh.content.html.features import describe_context, describe_runs
from blowsh.content.html.forest import Forest
from blowsh.content.html.head import Head
from blowsh.content.html.layout import Box
from blowsh.content.html.shape import Shape
from blowsh.content.html.words import Floats, Lexicon


@dataclass(frozen=True, slots=True)
class Model:
    names: Lexicon
    openings: Lexicon
    alone: Forest
    in_context: Forest

    def chances(self, shape: Shape, head: Head, title: Box | None) -> Floats:
        described = describe_runs(shape, head, title, self.names, self.openings)
        first = self.alone.chances(described.features)
        return self.in_context.chances(describe_context(shape, described, first))


@cache
def shipped_model() -> Model:
    stored = json.loads(files(__package__).joinpath("model.json").read_bytes())
    lexicons = (Lexicon(stored["names"]), Lexicon(stored["openings"]))
    return Model(*lexicons, Forest(stored["alone"]), Forest(stored["in_context"]))
