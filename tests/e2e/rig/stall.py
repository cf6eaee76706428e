import contextlib
import ctypes
import os
from pathlib import Path

import pytest

SEIZE, INTERRUPT, DETACH = 0x4206, 0x4207, 17
WAIT_FOR_THREADS = 0x40000000


@contextlib.contextmanager
def stalled_worker(relay):
    """Stops the thread of the relay's first worker, and no other."""
    worker = next(int(task.name) for task in Path(f"/proc/{relay.popen.pid}/task").iterdir()
                  if (task / "comm").read_text() == "worker-0\n")
    ptrace = ctypes.CDLL(None).ptrace
    if ptrace(SEIZE, worker, None, None) != 0:
        pytest.skip("NOT RUN: stopping one thread needs ptrace")
    try:
        ptrace(INTERRUPT, worker, None, None)
        os.waitpid(worker, WAIT_FOR_THREADS)
        yield worker
    finally:
        # If it has died meanwhile, its process cannot be waited for until the thread has been.
        if ptrace(DETACH, worker, None, None) != 0:
            os.waitpid(worker, WAIT_FOR_THREADS)
