"""A worker process: runs the functions that the pool sends, each within limits."""
import gc
import os
import pickle
import resource
import signal
import struct
import sys
from contextlib import suppress
from functools import lru_cache

from ...errors import UserError
from ...items import Fault, FaultError
from ..extraction import Options
from ..extractors import BUILT_IN
from ..reading import extractors_for
from .wire import LENGTH, MAX_MEMORY, MAX_RESULT_BYTES, SIZES, TOO_BIG, seconds_allowed

_READ_BYTES = 256 * 1024


def serve() -> None:
    with suppress(ValueError):  # a lower limit is already in force
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # ends quietly when the crawl is killed
    extractors_for(Options(tuple(BUILT_IN)))  # they load while the crawl is still starting
    os.nice(3)  # a connection that waits for the crawl is idle, but a page can wait
    gc.freeze()
    gc.set_threshold(20_000)
    source, sink = open(sys.stdin.fileno(), "rb", _READ_BYTES), sys.stdout.buffer
    unpickled = lru_cache(maxsize=32)(pickle.loads)
    with suppress(ConnectionError, struct.error, pickle.UnpicklingError, EOFError):
        while True:
            task_size, size = SIZES.unpack(source.read(SIZES.size))
            function, *options = unpickled(source.read(task_size))
            values = pickle.loads(source.read(size))
            # The timer's signal ends this process, even inside the parser's C code.
            signal.setitimer(signal.ITIMER_PROF, seconds_allowed(size))
            try:
                result = pickle.dumps(function(*values, **dict(options)))
            except FaultError as error:
                result = pickle.dumps(error.fault)
            except UserError as error:
                result = pickle.dumps(error)
            except Exception as error:
                result = pickle.dumps(_fault_of(error))
            if len(result) > MAX_RESULT_BYTES:
                result = pickle.dumps(TOO_BIG)
            sink.write(LENGTH.pack(len(result)) + result)
            sink.flush()


def _fault_of(error: Exception) -> Fault:
    # The HTML parser accepts any input, and fails only when memory runs out.
    if isinstance(error, MemoryError) or type(error).__name__ == "SelectolaxError":
        return TOO_BIG
    return Fault("unreadable", f"The page could not be read ({error!r}).")
