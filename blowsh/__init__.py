"""The web for AI agents, with no API key."""

__version__ = "0.1.0"
