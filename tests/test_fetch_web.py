import pytest

from tests.support.site import article

pytestmark = pytest.mark.anyio


async def test_a_static_page_comes_back_as_markdown_with_no_notice(agent, site):
    answer = await agent.fetch(site.page("/", article("Guide", 'See <a href="more">more</a>.')))
    assert answer.text == f"# Guide\n\nSee [more]({site.url('/more')})."
    assert answer.notices == []
