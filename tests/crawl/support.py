"""Small sites to crawl, and ways to read a crawl's result."""

from urllib.parse import urlsplit

from tests.support.site import article

TEXT = "text/plain"


def html(name, *links, words=None):
    anchors = " ".join(f'<a href="{link}">more</a>' for link in links)
    return article(f"Page {name}", words or f"Plain words about {name} and no other.", anchors)


def serve(site, graph):
    """`graph` maps each path to its links. A target with no entry is a page without links."""
    for path in {*graph, *(link for links in graph.values() for link in links)}:
        site.page(path, html(path, *graph.get(path, ())))
    return site.url(next(iter(graph)))


def fan(site, count):
    """A seed that links to `/p0`, `/p1` and so on. Returns it and every path."""
    leaves = [f"/p{number}" for number in range(count)]
    return serve(site, {"/": leaves}), ["/", *leaves]


def robots(site, text):
    site.page("/robots.txt", text, content_type=TEXT)


def urlset(site, *listed):
    entries = "".join(f"<url><loc>{site.url(path)}</loc></url>" for path in listed)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def sitemap(site, path, body):
    return site.page(path, body, content_type="application/xml")


def path_of(url):
    return url.removeprefix("{0.scheme}://{0.netloc}".format(urlsplit(url)))


def paths(result):
    return [path_of(page["url"]) for page in result["pages"]]


def mapped(result):
    return [path_of(url) for url in result["map"]]


def reasons(result):
    return {path_of(skip["url"]): skip["reason"] for skip in result["skipped"]}


async def crawl(agent, url=None, **arguments):
    return (await agent.call("crawl_web", **({"url": url} if url else {}), **arguments)).json


async def chain(agent, url, **arguments):
    """Every result, to the last token."""
    results = [await crawl(agent, url, **arguments)]
    while token := results[-1]["resume"]:
        assert len(results) < 60, "the chain does not end"
        results.append(await crawl(agent, resume=token))
    return results
