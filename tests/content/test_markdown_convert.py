from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from blowsh.content.document import Block
from blowsh.content.markdown.convert import to_blocks
from blowsh.content.markdown.inline import plain
from blowsh.content.markdown.parse import parse_markdown
from blowsh.content.markdown.tables import MAX_COLSPAN, table_grid

SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def blocks(html: str, selector: str = "body") -> list[Block]:
    return to_blocks(LexborHTMLParser(f"<body>{html}").css(selector), "https://e.test/a/b/page")


def markdown(html: str, selector: str = "body") -> str:
    return "\n\n".join(block.text for block in blocks(html, selector))


TEXT = [
    ("a<div>b</div>c<br>d<br> <br>e", "a\n\nb\n\nc\nd\n\ne"),
    ("<b>a </b><i>b</i> <s>c</s> <code>d`e</code>", "**a** *b* ~~c~~ `` d`e ``"),
    ("<b>a</b><strong>b</strong>", "**ab**"),
    ("<b><p>one</p><p>two</p></b>", "**one**\n\n**two**"),
    ("<span>Price</span><span>Free</span> <span>D</span><span>rop</span>", "Price Free Drop"),
    ("a\u200bb\xa0 c<script>x</script><svg><text>y</text></svg>", "ab c"),
    ("snake_case, 2 * 3, a[0] < b, C:\\dir", "snake_case, 2 * 3, a[0] < b, C:\\dir"),
    ("Free*", "Free*"),
    ("*a* __init__ &lt;div&gt; [a](b)", r"\*a\* \_\_init\_\_ \<div> [a]\(b)"),
    ("# a<br>1. b<br>- c<br>#tag", "\\# a\n1\\. b\n\\- c\n#tag"),
    ("x<sup>2</sup> 1<sup>st</sup>", "x<sup>2</sup> 1st"),
    ("<details><summary>Why</summary>Because</details>", "**Why**\n\nBecause"),
    ("<dl><dt class=sig>f(<em>*a</em>)<dd><p>One<p>Two</dl>", "`f(*a)`\n\nOne\n\nTwo"),
    ("<h2>One<br>line<a href='#x'>¶</a></h2>", "## One line"),
    ("<h2><a href='#x'>Self</a></h2><h3></h3>text", "## Self\n\ntext"),
]
TARGETS = [
    (
        '<a href="/top">a</a><a href="sib">b</a> <a href="https://other.test/x">c</a>',
        "[a](https://e.test/top) [b](https://e.test/a/b/sib) [c](https://other.test/x)",
    ),
    ('<a href=" java\nscript:go()">a</a> <a href="data:text/html,x">b</a>', "a b"),
    ('<a href="/a b)">x]</a> <a href="//[">y</a>', r"[x\]](https://e.test/a%20b%29) y"),
    ('<a href="/c"><h3>Card</h3><p>Text</p></a>', "### [Card](https://e.test/c)\n\nText"),
    ('<img alt=A src="data:image/gif,x" data-src="/i.png">', "![A](https://e.test/i.png)"),
    ('<img alt=A srcset="/s.png 1x, /l.png 2x">', "![A](https://e.test/l.png)"),
    ('<img alt="" src=/d.png><img src=/t.gif width=1 height=1><img src="data:image/png,x">', ""),
]
CODE = [
    ("<pre><div><span>1</span><div>a</div></div></pre>", "```\na\n```"),
    ("<pre><div>1</div><div>2</div></pre>", "```\n1\n2\n```"),
    ("<pre><span>import</span><span> </span><span>json</span></pre>", "```\nimport json\n```"),
    ("<pre><code class=language-md>  a\n\n```</code></pre>", "````md\n  a\n\n```\n````"),
    ("<pre><span class=linenos>1</span>a<button>Copy</button></pre>", "```\na\n```"),
    ("<pre><div>a</div><div><br></div><div> b</div></pre>", "```\na\n\n b\n```"),
    ("<pre><i class=line>a</i><i class=line></i><i class=line>b</i></pre>", "```\na\n\nb\n```"),
    ("<pre><i class=line>a</i>\n<i class=line></i>\n<i class=line>b</i></pre>", "```\na\n\nb\n```"),
    (
        "<div class=highlight-c><table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre>",
        "```c\na\nb\n```",
    ),
    ("<ol><li>Run<pre>a\n\n b</pre></ol>", "1. Run\n\n   ```\n   a\n\n    b\n   ```"),
]
TABLES = [
    (
        "<table><tr><th>Plan<th>Region<th>Price<tr><td rowspan=2>Pro<td>EU<td>10<tr><td>US<td>12",
        "| Plan | Region | Price |\n| --- | --- | --- |\n| Pro | EU | 10 |\n| Pro | US | 12 |",
    ),
    (
        "<table><tr><td>a|b<td><p>c<p>d<tr><td colspan=2>e",
        "| | |\n| --- | --- |\n| a\\|b | c<br>d |\n| e |  |",
    ),
    ("<table><tr><td><h1>Title</h1><td>Text", "# Title\n\nText"),
]
NESTING = [
    ("<ol start=9><li>a<li>b<ul><li>c</ul></ol>", "9. a\n10. b\n    - c"),
    ("<ul><li>a</li><ul><li>b</li></ul><li>c</ul>", "- a\n  - b\n- c"),
    ("<blockquote><p>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
    ("<ul><li><h3>Card</h3>Text<li>Next</ul>", "### Card\n\nText\n\n- Next"),
    (
        "a<sup><a href=#n>[1]</a></sup><ol><li id=n>Note <a href=#r>↩</a></ol>",
        "a[^1]\n\n[^1]: Note",
    ),
]
MATHS = [
    (r"<span class=math>\(a_1 * b\)</span> \(\{x\}\)", r"$a_1 * b$ \(\{x\}\)"),
    ("<script type='math/tex; mode=display'>x^2</script>", "$$x^2$$"),
    ("<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math>", r"$\frac{a}{2}$"),
    (
        "<span class=katex><math><annotation encoding=application/x-tex>y</annotation></math>y",
        "$y$",
    ),
]


@pytest.mark.parametrize(("html", "expected"), TEXT + TARGETS + CODE + TABLES + NESTING + MATHS)
def test_conversion(html: str, expected: str) -> None:
    assert markdown(html) == expected


def test_any_element_can_be_a_root() -> None:
    html = "<table><tr><td>a<td>b</table><li>c</li><span>d</span>e"
    assert markdown(html, "td, li, span") == "a\n\nb\n\n- c\n\nd"


def test_anchors_go_to_the_block_they_lead_to() -> None:
    assert blocks("x<section id=s><a name=n></a><h2 id=h>T</h2><ul><li id=i>a</ul>") == [
        Block("paragraph", "x"),
        Block("heading", "## T", 2, ("s", "n", "h")),
        Block("list", "- a", 0, ("i",)),
    ]


def test_a_long_list_is_split_between_items() -> None:
    found = blocks("<ul>" + f"<li>{'x' * 900}" * 6)
    assert [block.text.count("- ") for block in found] == [3, 3]


@pytest.mark.parametrize("depth", [400, 5000])
@pytest.mark.parametrize("tag", ["<div>", "<span>", "<blockquote>", "<ul><li>", "<table><tr><td>"])
def test_any_depth_is_converted(tag: str, depth: int) -> None:
    assert markdown(tag * depth + "<p>deep").lstrip("> -") == "deep"


def test_hostile_spans_stay_bounded() -> None:
    def shape(html: str) -> list[int]:
        return [len(row) for row in table_grid(LexborHTMLParser(html).css("table")[0])]

    assert shape("<table><tr><td colspan=999999>a") == [MAX_COLSPAN]
    assert shape("<table>" + "<tr><td colspan=99 rowspan=99>a" * 50) == [1] * 50


@SEEDED
@given(st.text("ab1 .*_`\\[]()<>#&;-|!~", max_size=20))
def test_text_is_never_read_as_structure(text: str) -> None:
    converted = markdown(f"<p>a{escape(text)}")
    assert [block.kind for block in parse_markdown(converted)] == ["paragraph"]
    assert plain(converted) == " ".join(f"a{text}".split())


@SEEDED
@given(st.text("a `~\n\t<&", max_size=30))
def test_code_is_exact_and_stays_in_its_fence(text: str) -> None:
    code = f"x{text}x"
    [block] = parse_markdown(markdown(f"<pre>{escape(code)}</pre>"))
    assert block.text.split("\n")[1:-1] == code.split("\n")
