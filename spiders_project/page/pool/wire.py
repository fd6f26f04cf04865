"""What the pool and its workers agree on."""
import struct

from ...items import Fault

SIZES = struct.Struct("!II")  # of a job's task and its values, both pickled
LENGTH = struct.Struct("!I")  # of a result
MAX_MEMORY = 2 * 1024**3
MAX_RESULT_BYTES = 128 * 1024**2
TOO_BIG = Fault("too-large", "Reading the page takes more memory than is allowed.")


def seconds_allowed(size: int) -> float:
    return 5 + size / 1024**2
