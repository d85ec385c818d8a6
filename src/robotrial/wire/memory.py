"""One bound on the memory that all requests in a server hold.

Each connection has some to itself, so that no number of large requests can keep out a usual one.
A request that finds no room is refused: if it waited, several half-read ones could wait for each other.
"""

import math
import threading

from robotrial.core.errors import RobotrialError

OWN_BYTES = 8 * 2**20
SHARED_BYTES = 2 * 2**30
MAX_TRANSFER_S = 120.0
"""For a request that holds shared memory to arrive, and again for its reply to be taken."""


class NoRoomError(RobotrialError):
    """Other clients' requests hold the memory that this one needs."""


class SharedMemory:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._free_bytes = SHARED_BYTES

    def take(self, size: int) -> None:
        with self._lock:
            if size > self._free_bytes:
                raise NoRoomError(
                    "The server holds too many large requests. Try again, or send less at once."
                )
            self._free_bytes -= size

    def give_back(self, size: int) -> None:
        with self._lock:
            self._free_bytes += size


class Allowance:
    """What one connection's current request holds."""

    def __init__(self, shared: SharedMemory) -> None:
        self._shared = shared
        self._spent_bytes = self._borrowed_bytes = 0

    def spend(self, size: int) -> None:
        """Raises NoRoomError."""
        self._spent_bytes += size
        if (lacking := self._spent_bytes - OWN_BYTES - self._borrowed_bytes) > 0:
            self._shared.take(lacking)
            self._borrowed_bytes += lacking

    def receive(self, size: int) -> float:
        """Spend, and give the seconds for the rest of the request."""
        self.spend(size)
        return self.transfer_s

    @property
    def transfer_s(self) -> float:
        """The longest that one may take. A client that stalls must not keep others out for good."""
        return MAX_TRANSFER_S if self._borrowed_bytes else math.inf

    def release(self) -> None:
        if self._borrowed_bytes:
            self._shared.give_back(self._borrowed_bytes)
        self._spent_bytes = self._borrowed_bytes = 0
