"""The web for AI agents, with no API key."""
