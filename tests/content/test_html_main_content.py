import math

import pytest

from blowsh.content.html.forest import LEAF_SCALE, Forest
from blowsh.content.read import read


def markdown(html):
    url = "https://site.test/"
    return read(html.encode(), content_type="text/html", url=url, form="markdown").text


def prose(number):
    return f"Part {number} explains, with some care, how the pump is taken apart and cleaned. " * 3


def site(content):
    """A page with enough furniture and styling to be judged by the model."""
    menu = "".join(f"<li class=item{n}><a href=/{n}>Furniture {n}</a></li>" for n in range(15))
    return (
        f"<title>Pumps</title><header class=site-header><nav><ul>{menu}</ul></nav></header>"
        "<div class=cookie-banner><p>Furniture: we use cookies to improve your visit.</p></div>"
        f"<main><h1>Pumps</h1>{content}</main>"
        f"<aside class=sidebar><h3>Popular furniture</h3><ul>{menu}</ul></aside>"
        "<footer><p>Furniture Ltd. All rights reserved.</p></footer>"
    )


@pytest.mark.parametrize(
    "template",
    [
        "<p>{}</p>",
        "<div class=post><div class=author>Ann</div><div class=message-body>{}</div></div>",
        "<section class=service><h2>Service</h2><p>{}</p></section>",
        "<div class=card><h3><a href=/p>Pump</a></h3><p>{}</p></div>",
    ],
)
def test_every_part_is_kept_and_the_furniture_dropped(template):
    text = markdown(site("".join(template.format(prose(n)) for n in range(8))))
    assert [text.count(f"Part {n} ") for n in range(8)] == [3] * 8
    assert "furniture" not in text.lower()


def test_a_manual_keeps_its_code_tables_and_headings():
    table = "<table><tr><th>Key<tr><td><a href=/k>k</a></table>"
    parts = (f"<h2>Step {n}</h2><p>{prose(n)}</p><pre>go({n})</pre>{table}" for n in range(4))
    text = markdown(site("".join(parts)))
    assert [text.count(mark) for mark in ("## Step", "```\ngo(", "| Key |")] == [4, 4, 4]


def test_a_simple_page_loses_only_its_frame():
    html = (
        "<nav><a href=/>Home</a></nav><div id=cookie-banner>Accept</div><h1>Index</h1>"
        "<ul><li><a href=/a>A</a></ul><p>Ok</p><footer>Legal</footer>"
    )
    assert markdown(html) == "# Index\n\n- [A](https://site.test/a)\n\nOk"


def test_a_page_that_is_all_frame_is_kept():
    assert markdown("<footer>Closed for winter</footer>") == "Closed for winter"


def test_deep_nesting_needs_no_recursion():
    assert markdown("<div>" * 3000 + "<p>Deep</p>") == "Deep"


@pytest.mark.parametrize(
    ("row", "total"), [((0, 0), -450), ((1, 5), -450), ((2, 0), 250), ((2, 6), 950), ((4, 6), 830)]
)
def test_a_forest_sums_the_leaves_that_a_walk_would_reach(row, total):
    forest = Forest([(0, 1, -500, (1, 5, 200, 900)), (0, 3, 40, -80), 10])
    assert forest.chance(row) == pytest.approx(1 / (1 + math.exp(-total / LEAF_SCALE)))
