"""The `demo` command: the real daemon, on invented headlines served on loopback."""
