"""From an address to a Document: the ladder of cache, HTTP and browser."""
