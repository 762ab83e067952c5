"""300 scripted pages through each renderer, four at a time, across two recycles.

A render counts only if it holds its own number, which a script fetched, and has no notice.
"""

import asyncio
import sys

from bench.harness import renderers, server, timed
from tests.support.site import Site, app

PAGES = 300
SCRIPT = "fetch('/data' + location.search).then(r => r.text()).then(t => root.textContent = t)"


async def count_good(agent, site):
    slots = asyncio.Semaphore(4)

    async def render(number):
        async with slots:
            form = "plain" if number % 3 == 0 else "markdown"
            answer = await agent.fetch(site.url(f"/app?n={number}"), type=form)
        good = answer.text.endswith(f"This is page {number}.") and not answer.notices
        if not good:
            print(number, answer, file=sys.stderr)
        return good

    return sum(await asyncio.gather(*map(render, range(PAGES))))


async def main():
    with Site() as site:
        site.page("/app", app(SCRIPT))
        site.route("/data", lambda x: x.reply(f"This is page {x.seen.query['n']}."))
        for name, settings in renderers().items():
            async with server(**settings) as agent:
                seconds, good = await timed(count_good(agent, site))
            print(f"{name}: {good} of {PAGES} in {seconds:.0f} s")


asyncio.run(main())
