"""The `blowsh` command."""

import sys


def main() -> None:
    # A client is waiting for the handshake, so the server does not load the command line's library.
    if sys.argv[1:]:
        from blowsh.serve.cli import app

        app(prog_name="blowsh")
    else:
        from blowsh.serve.stdio import serve_mcp

        serve_mcp()


if __name__ == "__main__":
    main()
