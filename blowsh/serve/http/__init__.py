"""MCP and a Firecrawl-compatible API over HTTP."""
