"""One module for each service: how to ask it and how to read it. None does I/O."""
