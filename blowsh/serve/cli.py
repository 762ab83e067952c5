"""The command line."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from blowsh import __version__
from blowsh.content.limits import MAX_LINKS
from blowsh.crawl.options import CrawlOptions
from blowsh.fetch.options import (
    BatchOptions,
    ConvertOptions,
    DataOptions,
    FeedOptions,
    FetchOptions,
    LinkOptions,
    ScreenshotOptions,
    ScriptOptions,
)
from blowsh.search.options import LocalSearchOptions, SearchOptions
from blowsh.serve import page_commands
from blowsh.serve.commands import EnvFile, Json, tool_command
from blowsh.serve.crawl_commands import NOT_FOR_A_MAP, CrawlCommandOptions, crawl, site_map
from blowsh.serve.process import run, settings_or_exit
from blowsh.serve.replies import (
    Reply,
    batch_reply,
    compact_json,
    links_reply,
    page_reply,
    search_reply,
)
from blowsh.serve.terminal import show

if TYPE_CHECKING:
    from blowsh.library.client import Blowsh

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def blowsh(
    context: typer.Context,
    env_file: EnvFile = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version")] = False,
) -> None:
    """The web for AI agents. Without a command, serves MCP on standard input and output."""
    context.obj = env_file
    if version:
        show(Reply(f"blowsh {__version__}"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        from blowsh.serve.stdio import serve_mcp

        serve_mcp(env_file)


async def _fetch(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    return page_reply(await blowsh.fetch(**given), as_json=json)


app.command("fetch", help="Print a page as Markdown, plain text or HTML.")(
    tool_command(FetchOptions, _fetch, max_chars="Most characters to print; default all")
)


async def _batch(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    items = await blowsh.fetch_batch(**given)
    return replace(batch_reply(items), failed=any(item.error for item in items))


async def _links(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.links(**{"limit": MAX_LINKS, **given})
    lines = "\n".join(f"{link.url}\t{link.text}" for link in result.links)
    return links_reply(result) if json else Reply(lines, result.notices)


async def _search(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.search(**given)
    entries = (
        f"{number}. {hit.title}\n{hit.url} ({', '.join(hit.engines)})\n{hit.snippet}".rstrip()
        for number, hit in enumerate(result.hits, 1)
    )
    return search_reply(result) if json else Reply("\n\n".join(entries), result.notices)


app.command("search", help="Search the web.")(tool_command(SearchOptions, _search))
app.command("crawl", help="Read a site's pages.")(tool_command(CrawlCommandOptions, crawl))
app.command("map", help="List a site's addresses.")(
    tool_command(CrawlOptions, site_map, omit=NOT_FOR_A_MAP)
)
app.command("batch", help="Print up to ten pages as JSON.")(
    tool_command(BatchOptions, _batch, max_chars="Most characters of each page; default all")
)
app.command("links", help="Print a page's links, one to a line.")(
    tool_command(LinkOptions, _links, limit="Most links to print; default all")
)
app.command("screenshot", help="Save a page as a PNG, at full size.")(
    tool_command(ScreenshotOptions, page_commands.screenshot)
)
app.command("js", help="Run JavaScript in a page.")(
    tool_command(ScriptOptions, page_commands.execute_js)
)
app.command("extract", help="Print a page's metadata, tables and selected values.")(
    tool_command(DataOptions, page_commands.extract)
)
app.command("feed", help="Print a feed's items.")(
    tool_command(FeedOptions, page_commands.feed, limit="Most items to print; default all")
)
app.command("convert", help="Print a file, or - for standard input, as Markdown.")(
    tool_command(ConvertOptions, page_commands.convert, max_chars="Default all")
)
app.command("search-local", help="Search the pages read so far.")(
    tool_command(LocalSearchOptions, page_commands.search_local)
)
app.command("watch", help="Say how a page has changed since the last check.")(
    tool_command(page_commands.WatchOptions, page_commands.watch)
)
app.command("clear", help="Empty the cache and the local store.")(
    tool_command(page_commands.ClearOptions, page_commands.clear)
)


@app.command()
def serve(
    context: typer.Context,
    host: Annotated[str | None, typer.Option(help="Default 127.0.0.1")] = None,
    port: Annotated[int | None, typer.Option(help="Default 3002")] = None,
    env_file: EnvFile = None,
) -> None:
    """Serve MCP and a Firecrawl-compatible API over HTTP."""
    from blowsh.serve.http.server import serve_http

    serve_http(settings_or_exit(env_file or context.obj), host, port)


@app.command()
def doctor(
    context: typer.Context,
    search: Annotated[
        bool, typer.Option("--search", help="Instead, send each live search engine one query")
    ] = False,
    json: Json = False,
    env_file: EnvFile = None,
) -> None:
    """Find the programs, render a test page, and say what to fix."""
    from blowsh.library.doctor import Finding, examine, examine_engines

    settings = settings_or_exit(env_file or context.obj)

    async def report() -> list[Finding]:
        findings = []
        async for finding in (examine_engines if search else examine)(settings):
            findings.append(finding)
            if not json:
                show(Reply(f"{finding.state:<7}{finding.subject}: {finding.detail}"))
        return findings

    findings = run(report())
    if json:
        show(Reply(compact_json([asdict(finding) for finding in findings])))
    if any(finding.state == "failed" for finding in findings):
        raise typer.Exit(1)
