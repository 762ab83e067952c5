"""Ways to look at a Document. Each is a pure function of it."""
