"""Stable 64-bit keys."""

from hashlib import blake2b


def key_of(*parts: object) -> int:
    """A hash that fits a BIGINT. Keys are stored, so this may never change."""
    digest = blake2b("\x1f".join(map(str, parts)).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
