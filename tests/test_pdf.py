"""PDF files, read through the server."""

import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from blowsh.content.read import read
from tests.support.pdfs import (
    PDF,
    bookmark,
    lines,
    link,
    manual,
    mapped,
    paragraph,
    pdf,
    prose,
    scan,
    text,
)
from tests.support.server import connect

pytestmark = pytest.mark.anyio

HELLO = [text("Hello there.")]


@pytest.fixture
def fetch(agent, site):
    async def fetch(body, content_type=PDF, **arguments):
        return await agent.fetch(site.page("/file", body, content_type=content_type), **arguments)

    return fetch


def blocks(answer):
    assert not answer.is_error, answer.text
    return answer.text.split("\n\n")


@pytest.mark.parametrize("content_type", [PDF, "text/html", "application/octet-stream", None])
async def test_pages_are_marked_whatever_the_content_type(fetch, content_type):
    answer = await fetch(pdf(HELLO, [], [text("Goodbye.")]), content_type)
    assert blocks(answer) == ["*(page 1)*", "Hello there.", "*(page 2)*", "*(page 3)*", "Goodbye."]
    assert not answer.notices


async def test_wrapped_lines_join_and_only_true_hyphens_stay(fetch):
    rows = [
        "A well-known rule says that a paragraph is hyphen-",
        "ated where its words are long, as in this other well-",
        "known case.",
    ]
    assert blocks(await fetch(pdf(lines(rows) + paragraph(prose("next"), y=650))))[1:] == [
        "A well-known rule says that a paragraph is hyphenated where its words are long, "
        "as in this other well-known case.",
        prose("next"),
    ]


async def test_ligatures_controls_and_astral_characters_are_mended(fetch):
    meanings = {"1": "\ufb01", "2": "\x1b", "3": "\x02", "4": "\U0001d465", "5": "\x07"}
    body = mapped(["A 1ne e2ort.", "Stray3 5codes.", "Let 4444 be.", "End."], meanings)
    expected = ["A fine effort.", "Stray codes.", "Let " + "\U0001d465" * 4 + " be.", "End."]
    assert blocks(await fetch(body))[1:] == expected


async def test_lists_and_code_keep_their_lines(fetch):
    page = [
        *lines(["- apples", "- pears", "1. wash", "2. peel"]),
        *lines(["def f():", "    return 1"], y=600, font="Courier"),
        text("# not a heading", y=500),
    ]
    assert blocks(await fetch(pdf(page)))[1:] == [
        "- apples\n- pears\n1. wash\n2. peel",
        "```\ndef f():\n    return 1\n```",
        r"\# not a heading",
    ]


@pytest.mark.parametrize("order", ["columns", "rows", "backwards"])
async def test_two_columns_are_read_down_however_they_are_drawn(fetch, order):
    left, right = paragraph(prose("east"), width=48), paragraph(prose("west"), x=320, width=48)
    drawn = {
        "columns": left + right,
        "rows": [line for row in zip(left, right, strict=True) for line in row],
        "backwards": (left + right)[::-1],
    }[order]
    page = [*paragraph(prose("closing"), y=500), *drawn, text("Across Both", 250, 740, size=20)]
    expected = ["## Across Both", prose("east"), prose("west"), prose("closing")]
    assert blocks(await fetch(pdf(page)))[1:] == expected


async def test_a_table_is_read_across(fetch):
    page = lines(["Apple", "Pear", "Plum"]) + lines(["red", "green", "blue"], x=300)
    assert blocks(await fetch(pdf(page)))[1:] == ["Apple red\nPear green\nPlum blue"]


async def test_sideways_text_is_read_in_its_own_direction(fetch):
    page = [lambda canvas: canvas.rotate(90), *paragraph(prose("turned"), y=-100)]
    assert blocks(await fetch(pdf(page)))[1:] == [prose("turned")]


async def test_outline_entries_stand_at_their_places(fetch):
    page = [
        text("Before."),
        bookmark("Setup", 662),
        text("1.2 Setup", y=650),
        text("Within.", y=630),
        bookmark("Unprinted", 600, level=1),
        text("After.", y=580),
    ]
    expected = ["Before.", "## 1.2 Setup", "Within.", "### Unprinted", "After."]
    assert blocks(await fetch(pdf(page)))[1:] == expected


async def test_a_long_file_gives_a_small_window_without_running_headers(fetch):
    answer = await fetch(manual(60), max_chars=8000)
    assert len(answer.text) <= 8000
    assert "*(page 2)*\n\n## Topic 2\n\nThe widget 2 runs" in answer.text
    assert "Widget Manual" not in answer.text
    assert "of 60" not in answer.text
    assert "continue with offset" in answer.notices[-1]


async def test_a_header_that_is_not_clearly_repeated_stays(fetch):
    answer = await fetch(manual(2))
    assert answer.text.count("The Widget Manual") == 2


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda: pdf(HELLO, encrypt="secret"), "pdf_encrypted"),
        (lambda: pdf(HELLO)[:300], "pdf_damaged"),
        (lambda: pdf([scan], [scan]), "pdf_image_only"),
        (lambda: pdf([]), "empty_page"),
    ],
)
async def test_a_file_without_readable_text_says_why(fetch, body, code):
    assert (await fetch(body())).code == code


async def test_an_owner_password_alone_is_no_obstacle(fetch):
    locked = pdf(HELLO, encrypt=StandardEncryption("", ownerPassword="secret", canCopy=0))
    assert "Hello there." in blocks(await fetch(locked))


async def test_image_only_pages_are_named_within_bounds(fetch):
    answer = await fetch(pdf([scan], [scan, text("Stamp")], *[HELLO, [scan]] * 30))
    assert "Hello there." in blocks(answer)
    assert "pages 1-2, 4, 6," in answer.notices[0]
    assert answer.notices[0].endswith("20 and 21 more")


async def test_an_unreadable_page_is_named(fetch):
    answer = await fetch(pdf(HELLO, HELLO).replace(b"/Count 2", b"/Count 3"))
    assert answer.notices == ["the PDF is damaged: page 3 could not be read"]


async def test_pages_beyond_the_limit_are_left_with_a_warning(fetch):
    answer = await fetch(pdf(HELLO, *[[]] * 5000), max_chars=200_000)
    assert blocks(answer)[-1] == "*(page 5000)*"
    assert answer.notices == ["only the first 5000 of 5001 pages were read"]


async def test_a_selector_is_refused(fetch):
    assert (await fetch(pdf(HELLO), selector="p")).code == "invalid_argument"


async def test_pdf_max_bytes_is_exact(tmp_path, site):
    body = pdf(HELLO)
    async with connect(tmp_path, PDF_MAX_BYTES=len(body)) as agent:
        assert "Hello there." in blocks(await agent.fetch(site.page("/at", body)))
        over = await agent.fetch(site.page("/over", body + b"\n"))
    assert over.code == "too_large"
    assert "PDF_MAX_BYTES" in over.text


@pytest.mark.parametrize(("stated", "title"), [("Stated", "Stated"), (None, "Printed")])
def test_title_and_links(stated, title):
    page = [text("Printed", y=740, size=20), *HELLO, link("https://a.test/", (70, 695, 200, 712))]
    document = read(pdf(page, title=stated), content_type=PDF, url="", form="plain")
    assert document.title == title
    assert [(x.text, x.url) for x in document.links] == [("Hello there.", "https://a.test/")]
