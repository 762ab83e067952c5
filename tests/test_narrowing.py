"""focus, toc, section, #fragment and must_contain, through MCP."""

import pytest

from tests.support.server import run_command

pytestmark = pytest.mark.anyio

MANUAL = """<!doctype html><title>Manual</title><nav><a href="/">Trademark policy</a></nav><main>
<h1>Manual</h1><p>An opening remark.</p>
<section id="setup"><h2>Install</h2><p>Unpack the archive anywhere.</p>
<h3>Options</h3><p>Pass a prefix to move it.</p></section>
<h2>Install on Windows</h2><p>Run the installer. It doesn’t need a restart.</p>
<h2>Usage</h2><p id="retry">Set <code>retry_limit</code> to bound the attempts:</p>
<pre>retry_limit = 3\n  backoff = 2</pre>
<h3>Options</h3><p>Colours follow the <a href="/themes">terminal theme</a>.</p></main>"""
INSTALL = "## Install\n\nUnpack the archive anywhere.\n\n### Options\n\nPass a prefix to move it."


@pytest.fixture
def manual(site):
    return site.page("/manual", MANUAL)


async def test_toc_gives_each_heading_the_size_of_its_section(agent, manual):
    lines = (await agent.fetch(manual, toc=True)).text.splitlines()
    assert lines[0] == "# Table of Contents"
    assert [line.rpartition(" (")[0] for line in lines[2:]] == [
        "- Manual",
        "  - Install",
        "    - Options",
        "  - Install on Windows",
        "  - Usage",
        "    - Options",
    ]
    assert lines[3].endswith(f"({len(INSTALL)} chars)")


@pytest.mark.parametrize("name", ["Install", "INSTALL", "## install", "setup"])
async def test_an_exact_heading_wins_and_brings_its_subsections(agent, manual, name):
    answer = await agent.fetch(manual, section=name)
    assert (answer.text, answer.notices) == (INSTALL, [])


async def test_part_of_a_heading_is_enough(agent, manual):
    assert (await agent.fetch(manual, section="windows")).text.startswith("## Install on Windows")


async def test_a_repeated_heading_says_how_to_reach_the_others(agent, manual):
    first = await agent.fetch(manual, section="Options")
    assert first.notices == ['this is the first of 2 matching sections; also "Usage > Options"']
    assert "Colours" in (await agent.fetch(manual, section="Usage > Options")).text


async def test_a_missing_section_lists_the_nearest_headings(agent, manual):
    answer = await agent.fetch(manual, section="Usge")
    assert answer.code == "section_not_found"
    assert 'The nearest are "Usage", ' in answer.text


@pytest.mark.parametrize(
    ("fragment", "opening", "absent"),
    [
        ("setup", "## Install\n", "Windows"),
        ("install-on-windows", "## Install on Windows", "Usage"),
        ("retry", "Set `retry_limit`", "Colours"),
        ("setup:~:text=Unpack", "## Install\n", "Windows"),
    ],
)
async def test_a_fragment_acts_as_a_section(agent, manual, fragment, opening, absent):
    text = (await agent.fetch(f"{manual}#{fragment}")).text
    assert text.startswith(opening)
    assert absent not in text


async def test_a_stale_fragment_gives_the_whole_page_and_says_so(agent, manual):
    answer = await agent.fetch(f"{manual}#gone")
    assert answer.text == (await agent.fetch(manual)).text
    assert answer.notices == ["#gone names no section here; this is the whole page"]


async def test_focus_keeps_code_with_its_introduction_under_its_headings(agent, manual):
    text = (await agent.fetch(manual, focus="retry limit")).text
    assert "## Usage\n\nSet `retry_limit` to bound the attempts:" in text
    assert "```\nretry_limit = 3\n  backoff = 2\n```" in text
    assert "Unpack" not in text


@pytest.mark.parametrize("view", [{"focus": "json"}, {"section": "Use"}, {"links": False}])
async def test_highlighted_code_keeps_its_spaces_in_every_view(agent, site, view):
    code = "<pre><span>import</span><span> </span><span>json</span></pre>"
    answer = await agent.fetch(site.page("/", f"<h1>Guide</h1><h2>Use</h2>{code}"), **view)
    assert "```\nimport json\n```" in answer.text


async def test_a_focus_that_misses_gives_the_outline_and_says_so(agent, manual):
    answer = await agent.fetch(manual, focus="zebra")
    assert answer.text.startswith("# Table of Contents")
    assert answer.notices == ['nothing matches focus "zebra"; this is the outline instead']


@pytest.mark.parametrize(
    ("needle", "verdict"),
    [
        ("UNPACK  the archive", "MATCH"),
        ("follow the terminal theme", "MATCH"),
        ("doesn't need", "MATCH"),
        ("Trademark policy", "MATCH"),
        ("Set `retry_limit`", "MATCH"),
        (r"/backoff = \d/", "MATCH"),
        (r"/backoff = [3-9]/", "NO-MATCH"),
        ("back.ff", "NO-MATCH"),
        ("/usr/bin/unpack", "NO-MATCH"),
        ("null", "NO-MATCH"),
    ],
)
async def test_must_contain_searches_the_whole_page(agent, manual, needle, verdict):
    answer = await agent.fetch(manual, must_contain=needle)
    assert answer.text.splitlines()[0] == verdict
    assert len(answer.text) < 300


async def test_a_match_shows_at_most_three_short_excerpts(agent, site):
    url = site.page("/", ("needle " + "hay " * 100) * 9, content_type="text/plain")
    verdict, count, *excerpts = (await agent.fetch(url, must_contain="needle")).text.splitlines()
    assert (verdict, count, len(excerpts)) == ("MATCH", "Found 9 times:", 3)
    assert all("needle" in excerpt and len(excerpt) < 200 for excerpt in excerpts)


@pytest.mark.parametrize(
    ("pattern", "complaint"),
    [
        ("/^(a|aa)+(a|aa)+\\1$/", "ran for over"),
        ("/(/", "not a valid regular expression"),
        ("/(a{9999}){9999}/", "too large"),
    ],
)
async def test_a_runaway_or_broken_regex_is_a_clear_error(agent, site, pattern, complaint):
    url = site.page("/", "a" * 5000 + "b", content_type="text/plain")
    answer = await agent.fetch(url, must_contain=pattern)
    assert answer.code == "invalid_argument"
    assert complaint in answer.text


async def test_no_match_on_an_incomplete_page_carries_a_warning(agent, site):
    shell = site.page("/", '<div id="root">Loading...</div><script src="app.js"></script>')
    answer = await agent.fetch(shell, must_contain="price", selector="#root", tier="1")
    assert answer.text.startswith("NO-MATCH")
    assert "the page was incomplete, so NO-MATCH is not proof" in answer.notices


async def test_a_section_limits_the_other_views(agent, manual):
    probe = await agent.fetch(manual, section="Usage", must_contain="Unpack")
    assert probe.text.startswith("NO-MATCH")
    assert "Install" not in (await agent.fetch(manual, section="Usage", toc=True)).text
    assert "prefix" not in (await agent.fetch(manual, section="Usage", focus="options")).text


async def test_windows_of_a_narrowed_page_join_to_it(agent, manual):
    whole = (await agent.fetch(manual, section="Usage")).text
    first = await agent.fetch(manual, section="Usage", max_chars=100)
    rest = await agent.fetch(manual, section="Usage", offset=len(first.text))
    assert first.notices[-1].endswith(f"continue with offset={len(first.text)}")
    assert first.text + rest.text == whole


async def test_views_work_on_a_servers_markdown_and_on_plain_text(agent, site, manual):
    url = site.page("/md", "# A\n\none\n\n## B b\n\ntwo\n", content_type="text/markdown")
    assert (await agent.fetch(f"{url}#b-b")).text == "## B b\n\ntwo"
    plain = await agent.fetch(manual, type="plain", section="Install on Windows")
    assert plain.text == "Install on Windows\n\nRun the installer. It doesn’t need a restart."


async def test_narrowing_html_is_refused_rather_than_ignored(agent, manual):
    assert (await agent.fetch(manual, type="html", toc=True)).code == "invalid_argument"


async def test_no_second_look_downloads_again(agent, site, manual):
    for view in ({}, {"toc": True}, {"section": "Usage"}, {"focus": "x"}, {"must_contain": "x"}):
        assert not (await agent.fetch(manual, **view)).is_error
    await agent.fetch(f"{manual}#setup")
    await agent.call("extract_links", url=manual)
    assert len(site.requests) == 1


def test_the_command_line_narrows_too(tmp_path, manual):
    assert run_command(tmp_path, "fetch", manual, "--section", "install").stdout == INSTALL + "\n"
