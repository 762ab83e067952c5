"""What blowsh can do, as Python calls. Every face is built on this."""
