"""Firefox and Browsh, and the supervisor that owns their processes."""
