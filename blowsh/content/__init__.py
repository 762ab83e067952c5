"""What a page says. Pure functions only: nothing here does I/O."""
