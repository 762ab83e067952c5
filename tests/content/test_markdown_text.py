import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blowsh.content.document import Link
from blowsh.content.markdown.inline import links_in, plain, strip_targets
from blowsh.content.markdown.parse import parse_markdown

SAMPLES = [
    ("heading", "## Title"),
    ("heading", "Title\n====="),
    ("paragraph", "one\ntwo"),
    ("code", "````\n# a\n\n```\n````"),
    ("table", "| a |\n| - |\n| b |"),
    ("list", "- a\n\n  ```\n  # b\n\n  ```\n- c"),
    ("quote", "> a\n> b"),
]


@pytest.mark.parametrize(("kind", "text"), [*SAMPLES, ("raw", "---\na: 1\n\nb: 2\n---")])
def test_a_block_is_kept_whole(kind: str, text: str) -> None:
    assert [(block.kind, block.text) for block in parse_markdown(text)] == [(kind, text)]


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([text for _, text in SAMPLES])))
def test_blocks_join_to_the_source(texts: list[str]) -> None:
    source = "\n\n".join(texts)
    assert "\n\n".join(block.text for block in parse_markdown(source)) == source


def test_headings_have_levels_and_anchors() -> None:
    found = parse_markdown("# Use `a_b`!\n## Use a_b\nSet-up {#go}\n---")
    assert [(block.level, block.anchors) for block in found] == [
        (1, ("use-a_b",)),
        (2, ("use-a_b-1",)),
        (2, ("go", "set-up")),
    ]


@pytest.mark.parametrize(
    ("text", "links", "media", "expected"),
    [
        ('[a [b]](/x_(y) "t") <https://e.test>', False, True, "a [b] https://e.test"),
        ("[![a](i)](u)", False, True, "![a](i)"),
        ("x [![a](i)](u) [b](u) <img src=i>", True, False, "x [b](u)"),
        ("x ![a](data:image/png;base64,AA) [b](DATA:text/html,x)", True, True, "x b"),
        ("`[a](b)` \\[c](d) a[i][j]", False, False, "`[a](b)` \\[c](d) a[i][j]"),
        ("- [a](b)\n  ~~~\n  [c](d)\n  ~~~", False, False, "- a\n  ~~~\n  [c](d)\n  ~~~"),
        ("[a]: /x\n[^1]: note", False, True, "[^1]: note"),
    ],
)
def test_strip_targets(text: str, links: bool, media: bool, expected: str) -> None:
    assert strip_targets(text, links=links, media=media) == expected


@pytest.mark.parametrize("unit", ["[", "[a](", "![", "[a](<", '[a](b "', "<a '", "[a](data:"])
def test_unclosed_syntax_is_left_alone(unit: str) -> None:
    assert strip_targets(unit * 20_000, links=False, media=False) == unit * 20_000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## 1. **Use** [`__a__`](u) in C# ##", "1. Use __a__ in C#"),
        ("> - _a_ snake_case \\* 2 * 3[^1]", "a snake_case * 2 * 3"),
        ("| a | b<br>c |\n| --- | --- |", "a b c"),
        ("```py\n*a*\n```", "*a*"),
    ],
)
def test_plain(text: str, expected: str) -> None:
    assert plain(text) == expected


def test_links_are_absolute_and_not_repeated() -> None:
    text = "[*a*](x?a&copy=1) [b](/x?a&copy=1) `[c](y)` ![d](i) [e](mailto:e) [f](//[)"
    assert links_in(text, "https://e.test/") == [Link("a", "https://e.test/x?a&copy=1")]
