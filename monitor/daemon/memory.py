"""Keeping a long-lived process small. With any C library but glibc, these do nothing."""

import ctypes

_C_LIBRARY = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_C_LIBRARY, "gnu_get_libc_version")
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Otherwise each thread keeps a heap of its own, as large as its largest job."""
    if _IS_GLIBC:
        _C_LIBRARY.mallopt(_M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    """A large poll or a report leaves megabytes free that are kept unless asked for."""
    if _IS_GLIBC:
        _C_LIBRARY.malloc_trim(0)
