"""From `run` to the first rendered page, with and without the image's prepared profile."""

import asyncio
import time
from statistics import median

from tests.browser.support import content, shell
from tests.image.support import container
from tests.support.site import Site

ROUNDS = 5


async def seconds(site, *flags):
    began = time.perf_counter()
    async with container(*flags) as agent:
        await agent.client.list_tools()
        listed = time.perf_counter() - began
        content(await agent.fetch(shell(site)))
        return listed, time.perf_counter() - began


async def main():
    prepared, bare = [], []
    with Site() as site:
        for _ in range(ROUNDS):
            prepared.append(await seconds(site))
            bare.append(await seconds(site, "-e", "BLOWSH_PROFILE_TEMPLATE="))
    for name, runs in (("prepared profile", prepared), ("empty profile", bare)):
        listed, rendered = map(median, zip(*runs, strict=True))
        print(f"{name}: tools/list {listed:.1f} s, first rendered page {rendered:.1f} s")


asyncio.run(main())
