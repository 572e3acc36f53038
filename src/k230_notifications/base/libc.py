"""C library calls that `os` lacks. A call that fails raises OSError.

`os` has timerfds only from Python 3.13, and portable builds of Python omit pidfds and memfds.
"""

import ctypes
import os
import sys

TIMER_ABSOLUTE, TIMER_CANCEL_ON_SET = 1, 2  # the flags of `timerfd_settime`

_libc = ctypes.CDLL(None, use_errno=True)
_Itimerspec = ctypes.c_long * 4
_SYS_PIDFD_OPEN = 434  # on x86_64, aarch64 and riscv64 alike
_MFD_CLOEXEC = 1
_M_MMAP_THRESHOLD = -3


def timerfd_create(clock: int) -> int:
    return _checked(_libc.timerfd_create(clock, os.O_NONBLOCK | os.O_CLOEXEC))


def timerfd_settime(descriptor: int, flags: int, when: float) -> None:
    if sys.version_info >= (3, 13):  # the broker calls this at every change, and ctypes is slow
        os.timerfd_settime(descriptor, flags=flags, initial=when)
    else:
        seconds, fraction = divmod(when, 1)
        once = _Itimerspec(0, 0, int(seconds), int(fraction * 1e9))
        _checked(_libc.timerfd_settime(descriptor, flags, once, None))


def inotify(path: bytes, mask: int) -> int:
    """Return a descriptor that becomes readable at any event in `mask`; see inotify(7)."""
    descriptor = _checked(_libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC))
    try:
        _checked(_libc.inotify_add_watch(descriptor, path, mask))
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def pidfd_open(pid: int) -> int:
    return _checked(_libc.syscall(_SYS_PIDFD_OPEN, pid, 0))


def memfd_create(name: bytes) -> int:
    return _checked(_libc.memfd_create(name, _MFD_CLOEXEC))


def malloc_trim() -> None:
    """Give freed heap memory back to the system."""
    if trim := getattr(_libc, "malloc_trim", None):  # musl has none
        trim(0)


def map_allocations_over(size: int) -> None:
    """Have malloc give each block over this size its own mapping, which `free` then returns."""
    if set_option := getattr(_libc, "mallopt", None):  # musl has none
        set_option(_M_MMAP_THRESHOLD, size)


def _checked(result: int) -> int:
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result
