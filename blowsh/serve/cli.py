"""The command line."""

from dataclasses import asdict
from typing import Annotated

import typer

from blowsh import __version__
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
from blowsh.serve import actions
from blowsh.serve.commands import EnvFile, Json, tool_command
from blowsh.serve.crawl_actions import NOT_FOR_A_MAP, CrawlCommandOptions, crawl, site_map
from blowsh.serve.process import run, settings_or_exit
from blowsh.serve.replies import (
    Reply,
    compact_json,
)
from blowsh.serve.terminal import show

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


app.command("fetch", help="Print a page as Markdown, plain text or HTML.")(
    tool_command(FetchOptions, actions.fetch, max_chars="Most characters to print; default all")
)
app.command("search", help="Search the web.")(tool_command(SearchOptions, actions.search))
app.command("crawl", help="Read a site's pages.")(tool_command(CrawlCommandOptions, crawl))
app.command("map", help="List a site's addresses.")(
    tool_command(CrawlOptions, site_map, omit=NOT_FOR_A_MAP)
)
app.command("batch", help="Print up to ten pages as JSON.")(
    tool_command(BatchOptions, actions.batch, max_chars="Most characters of each page; default all")
)
app.command("links", help="Print a page's links, one to a line.")(
    tool_command(LinkOptions, actions.links, limit="Most links to print; default all")
)
app.command("screenshot", help="Save a page as a PNG, at full size.")(
    tool_command(ScreenshotOptions, actions.screenshot)
)
app.command("js", help="Run JavaScript in a page.")(tool_command(ScriptOptions, actions.execute_js))
app.command("extract", help="Print a page's metadata, tables and selected values.")(
    tool_command(DataOptions, actions.extract)
)
app.command("feed", help="Print a feed's items.")(
    tool_command(FeedOptions, actions.feed, limit="Most items to print; default all")
)
app.command("convert", help="Print a file, or - for standard input, as Markdown.")(
    tool_command(ConvertOptions, actions.convert, max_chars="Default all")
)
app.command("search-local", help="Search the pages read so far.")(
    tool_command(LocalSearchOptions, actions.search_local)
)
app.command("watch", help="Say how a page has changed since the last check.")(
    tool_command(actions.WatchOptions, actions.watch)
)
app.command("clear", help="Empty the cache and the local store.")(
    tool_command(actions.ClearOptions, actions.clear)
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
