# SPDX-License-Identifier: LGPL-2.1-or-later
"""Lets the library's worker threads stay Python threads between calls.

Python makes a thread state for each callback on a foreign thread, and drops it afterwards. That
costs more than a small handler does, and empties every threading.local().
"""

import functools
import threading
from collections.abc import Callable

from gi.repository import GLib

_thread = threading.local()


@functools.cache
def _get_holder() -> Callable[[], object]:
    try:
        from ctypes import pythonapi
    except ImportError:
        return lambda: None

    # A state that is held is never freed, so its thread has to be reused rather than ended. There
    # are no more of them than calls that ran at the same time.
    GLib.ThreadPool.set_max_unused_threads(-1)
    GLib.ThreadPool.set_max_idle_time(0)
    return pythonapi.PyGILState_Ensure


def keep_thread_state() -> None:
    if not _thread.__dict__:
        _thread.is_kept = True
        _get_holder()()
