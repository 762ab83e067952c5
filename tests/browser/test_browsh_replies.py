"""Browsh's client and the cleaning of its replies, against replies recorded from Browsh 1.8.2."""

import gzip
from contextlib import aclosing
from pathlib import Path

import pytest

from blowsh.browser.browsh import BrowshClient
from blowsh.browser.browsh_replies import checked_against, clean_dom, clean_plain
from blowsh.browser.faults import BrowshFault
from tests.support.site import Site

pytestmark = pytest.mark.anyio

URL = "http://page.test/a?b=c"


@pytest.fixture
def browsh():
    with Site("127.0.0.1") as mock:
        yield mock


async def replay(browsh, name, mode):
    data = (Path(__file__).parent / "replies" / name).read_bytes()
    body = gzip.decompress(data) if name.endswith(".gz") else data
    browsh.page(f"/{URL}", body, content_type="text/plain")
    async with aclosing(BrowshClient(browsh.port)) as client:
        return await client.raw(URL, mode)


async def test_the_address_and_the_mode_are_passed_on(browsh):
    await replay(browsh, "static.dom.txt", "DOM")
    [seen] = browsh.requests
    assert (seen.target, seen.headers["x-browsh-raw-mode"]) == (f"/{URL}", "DOM")


@pytest.mark.parametrize(
    ("name", "ending"),
    [("static.dom.txt", "日本語のテキスト café</p>"), ("status-404.dom.txt", "Not here</h1>")],
)
async def test_the_dom_loses_the_additions_and_regains_its_language(browsh, name, ending):
    dom = clean_dom(await replay(browsh, name, "DOM"), "en")
    assert dom.startswith('<html lang="en"><head>')
    assert dom.endswith(f"{ending}</body></html>")


async def test_plain_text_loses_padding_and_footer(browsh):
    assert clean_plain(await replay(browsh, "static.plain.txt", "PLAIN")) == (
        "Hello\nStatic text,a link.\n\nPlan  Price\nBasic 5 €\n\n日本語のテキスト café"
    )


async def test_wrapped_text_keeps_its_lines(browsh):
    text = clean_plain(await replay(browsh, "wrapped.plain.txt", "PLAIN"))
    assert text.startswith("Paragraph number 0 with some words in it.")
    assert "Lorem ipsum\ndolor sit amet" in text
    assert text.endswith("consectetur.")


async def test_a_swallowed_space_is_put_back(browsh):
    layout = clean_plain(await replay(browsh, "static.plain.txt", "PLAIN"))
    page = "Hello\nStatic text, a link.\nPlan\tPrice\nBasic\t5 €\n日本語のテキスト café"
    assert checked_against(layout, page).split() == page.split()


def test_a_layout_that_lost_letters_is_refused():
    with pytest.raises(BrowshFault, match="lost part"):
        checked_against("Static texa li.", "Static text, a link.")


async def test_a_truncated_layout_is_refused(browsh):
    with pytest.raises(BrowshFault, match="too long"):
        clean_plain(await replay(browsh, "truncated.plain.txt.gz", "PLAIN"))


@pytest.mark.parametrize(("mode", "clean"), [("DOM", clean_dom), ("PLAIN", clean_plain)])
async def test_the_abort_notice_is_never_content(browsh, mode, clean):
    with pytest.raises(BrowshFault, match="timed out"):
        clean(await replay(browsh, "timeout.txt", mode))


@pytest.mark.parametrize("clean", [clean_dom, clean_plain])
def test_an_empty_reply_is_never_content(clean):
    with pytest.raises(BrowshFault, match="not a page"):
        clean("")


def test_a_page_that_speaks_of_browsh_keeps_its_words():
    page = "<html><body><p>Add browsh-hide-text to hide it.</p></body></html>"
    assert clean_dom(page) == page


async def test_a_dropped_connection_is_a_fault(browsh):
    browsh.fallback = lambda exchange: setattr(exchange, "close_connection", True)
    async with aclosing(BrowshClient(browsh.port)) as client:
        with pytest.raises(BrowshFault, match="stopped answering"):
            await client.raw(URL, "DOM")


@pytest.mark.parametrize("page", ["Some words", "M\nSome words"])
def test_a_leading_measuring_letter_goes_unless_it_is_the_pages_own(page):
    assert checked_against("M\nSome words", page) == page
