import re

import pytest

from tests.support.site import app, article

pytestmark = pytest.mark.anyio


async def test_a_static_page_comes_back_as_markdown_with_no_notice(agent, site):
    answer = await agent.fetch(site.page("/", article("Guide", 'See <a href="more">more</a>.')))
    assert answer.text == f"# Guide\n\nSee [more]({site.url('/more')})."
    assert answer.notices == []


async def test_each_type_gives_its_own_form(agent, site):
    page = article("Guide", "Some <b>bold</b> words.")
    url = site.page("/", page)
    assert (await agent.fetch(url)).text == "# Guide\n\nSome **bold** words."
    assert (await agent.fetch(url, type="plain")).text == "Guide\n\nSome bold words."
    assert "<p>Some <b>bold</b> words.</p>" in (await agent.fetch(url, type="html")).text


async def test_a_selector_gives_only_what_it_matches(agent, site):
    url = site.page("/", article("Guide", "One.", '<i id="x">Two.</i>'))
    assert (await agent.fetch(url, selector="#x", type="plain")).text == "Two."
    assert (await agent.fetch(url, selector="#y")).code == "selector_not_found"
    assert (await agent.fetch(url, selector="p[")).code == "invalid_argument"


@pytest.mark.parametrize(("links", "media"), [(True, True), (True, False), (False, True)])
async def test_link_targets_and_images_can_be_dropped(agent, site, links, media):
    images = '<img alt="Plan" src="/p.png"><img alt="Dot" src="data:image/png;base64,AAAA">'
    url = site.page("/", article("Guide", f'See <a href="/next">more</a> {images}'))
    text = (await agent.fetch(url, links=links, media=media)).text
    assert ("/next" in text, "/p.png" in text) == (links, media)
    assert "more" in text
    assert "data:" not in text


async def test_a_long_page_is_cut_and_its_windows_join_to_the_whole(agent, site):
    url = site.page("/", article("API", *(f"Entry {n} has 字 and 😀 in it." for n in range(2000))))
    whole = (await agent.fetch(url, max_chars=2_000_000)).text
    joined = ""
    while len(joined) < len(whole):
        part = await agent.fetch(url, offset=len(joined))
        start, joined = len(joined), joined + part.text
        onward = "this is the end" if joined == whole else f"continue with offset={len(joined)}"
        assert len(part.text) <= 20_000
        assert part.notices == [f"characters {start}-{len(joined)} of {len(whole)}; {onward}"]
    assert (await agent.fetch(url, offset=len(whole))).code == "invalid_argument"
    assert site.hits("/") == 1


async def test_a_servers_own_markdown_is_passed_through_but_never_taken_for_html(agent, site):
    def negotiate(exchange):
        if exchange.seen.headers["accept"].startswith("text/markdown"):
            exchange.reply("# Own\n\n* words", content_type="text/markdown")
        else:
            exchange.reply(article())

    url = site.route("/", negotiate)
    assert (await agent.fetch(url)).text == "# Own\n\n* words"
    assert "<h1>Guide</h1>" in (await agent.fetch(url, type="html")).text


@pytest.mark.parametrize("declared", ["; Charset=GBK", '; charset="gbk"', ""])
async def test_gbk_is_read_however_it_is_declared(agent, site, declared):
    words = "这是一个关于中文编码的测试页面，我们希望每个字都能正确显示出来。"
    body = article("指南", words).encode("gbk")
    answer = await agent.fetch(site.page("/", body, content_type="text/html" + declared))
    assert answer.text == f"# 指南\n\n{words}"


@pytest.mark.parametrize(
    ("body", "reply", "code", "words"),
    [
        ("Gone", {"status": 404}, "http_error", "HTTP 404"),
        ({"why": "bad key"}, {"status": 401}, "http_error", "bad key"),
        ("Oops", {"status": 500}, "http_error", "retryable=true"),
        ("Oops", {"status": 522}, "http_error", "retryable=true"),
        ("Oops", {"status": 501}, "http_error", "retryable=false"),
        ("", {"status": 302}, "http_error", "does not say where"),
        ("", {"status": 204}, "empty_page", "HTTP 204"),
        (b"\x89PNG\r\n\x1a\n" + bytes(99), {}, "unsupported_content", "cannot be read"),
        ("<p>Verifying you are human. Request ID: 8a1f</p>", {}, "bot_challenge", "Firefox"),
        (app("root.append('Hi')"), {}, "browser_unavailable", "Firefox"),
    ],
)
async def test_what_is_not_content_is_an_error_that_says_why(agent, site, body, reply, code, words):
    answer = await agent.fetch(site.page("/", body, **reply))
    assert answer.code == code
    assert words in answer.text


async def test_a_block_page_after_good_pages_is_named_and_not_kept(agent, site):
    wall = "<title>Attention Required! | Cloudflare</title>Sorry, you have been blocked"
    answers = [await agent.fetch(site.page(f"/{n}", article()), tier="1") for n in range(2)]
    answers.append(await agent.fetch(site.page("/2", wall, status=403), tier="1"))
    assert [answer.code for answer in answers] == [None, None, "bot_challenge"]
    assert "Cloudflare block page" in answers[2].text
    assert not (await agent.fetch(site.page("/2", article()))).is_error


async def test_a_huge_reference_is_bounded_with_its_size_and_the_way_on_last(agent, site):
    url = site.page("/", article("Reference", *(f"Entry {n} " + "word " * 68 for n in range(1000))))
    answer = await agent.fetch(url)
    (notice,) = answer.notices
    end = len(answer.text)
    assert 10_000 < end <= 20_000
    assert re.fullmatch(rf"characters 0-{end} of 35\d{{4}}; continue with offset={end}", notice)


async def test_a_paragraph_under_400_blocks_is_read(agent, site):
    html = "<div><section>" * 200 + "<p>Deep words.</p>"
    assert (await agent.fetch(site.page("/", html))).text == "Deep words."
