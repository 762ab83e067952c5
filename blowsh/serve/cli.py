"""The command line."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from blowsh import __version__
from blowsh.fetch.options import FetchOptions
from blowsh.serve.commands import EnvFile, Json, tool_command
from blowsh.serve.process import run, settings_or_exit
from blowsh.serve.replies import Reply, compact_json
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
        from blowsh.serve.stdio import serve_stdio

        serve_stdio(env_file)


async def _fetch(blowsh: "Blowsh", given: dict[str, Any], json: bool) -> Reply:
    result = await blowsh.fetch(**given)
    return Reply(compact_json(asdict(result)) if json else result.content, result.notices)


app.command("fetch", help="Print a page as Markdown, plain text or HTML.")(
    tool_command(FetchOptions, _fetch, max_chars="Most characters to print; default all")
)


@app.command()
def doctor(context: typer.Context, json: Json = False, env_file: EnvFile = None) -> None:
    """Find the programs, render a test page, and say what to fix."""
    from blowsh.library.doctor import Finding, examine

    settings = settings_or_exit(env_file or context.obj)

    async def report() -> list[Finding]:
        findings = []
        async for finding in examine(settings):
            findings.append(finding)
            if not json:
                show(Reply(f"{finding.state:<7}{finding.subject}: {finding.detail}"))
        return findings

    findings = run(report())
    if json:
        show(Reply(compact_json([asdict(finding) for finding in findings])))
    if any(finding.state == "failed" for finding in findings):
        raise typer.Exit(1)
