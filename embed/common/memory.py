"""Giving memory back between the stages of a long run."""

import ctypes


def release_freed_memory() -> None:
    """Have glibc return what was freed. It keeps each thread's heap, which after a large query is hundreds of MB."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
