"""Functions that run in a page, one to a .js file."""

from importlib import resources


def source(name: str) -> str:
    return resources.files(__name__).joinpath(f"{name}.js").read_text(encoding="utf-8")
