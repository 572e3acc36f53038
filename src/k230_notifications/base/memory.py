"""Using less memory than Python and our libraries would by themselves."""

import gc
import sys

from . import libc

LARGE_BYTES = 128 * 1024  # glibc's initial threshold for giving a block its own mapping


def forgo_openssl() -> None:
    """Keep OpenSSL out of this process. Call it before importing asyncio or hashlib."""
    for name in ("ssl", "_hashlib"):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def return_large_blocks() -> None:
    """Have large blocks of memory returned to the system as soon as they are freed.

    By default, glibc raises its mmap threshold when the first large block is freed, and then keeps
    later blocks in its heap.
    """
    libc.map_allocations_over(LARGE_BYTES)


def release_memory() -> None:
    """Give unused memory back to the system, before a long idle time.

    An idle Python never collects its cycles, and glibc keeps what was freed within its heap.
    """
    gc.collect()
    libc.malloc_trim()
