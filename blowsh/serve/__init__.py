"""The faces: MCP tools and the command line. They hold no logic of their own."""
