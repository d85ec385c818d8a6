"""The driver's end of a worker on a node."""

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import GetTimeoutError, RayError

from robotrial.cluster.mirror import Mirror, Piece, pieces_of
from robotrial.cluster.node import ASSETS, Call, Died, Returned
from robotrial.core.errors import ConfigError, RobotrialError
from robotrial.core.thinker import Thinker
from robotrial.core.workers import WORKER_LOST, Deliver, Main, Ready, Worker
from robotrial.sim.assets.imported import FOLDER_VARIABLE, assets_folder

TRIES = 3
PATIENCE_S = 60.0
"""How long a job waits with no worker at all."""
_CHECK_EVERY_S = 0.25
_TIDYING_S = 3.0

logger = logging.getLogger(__name__)


@dataclass
class Crew:
    """What the workers of one job share. `relayed` are the factories that stay on the driver."""

    make_actor: Callable[[], Any]
    root: Path
    variables: Mapping[str, str] = field(repr=False)
    asset_files: Sequence[Path]
    relayed: Sequence[Callable[[], Any]]
    workers: list["NodeWorker"] = field(default_factory=list)

    def start(self, main: Main, setup: object, deliver: Deliver) -> Worker:
        self.workers.append(NodeWorker(self, main, setup, deliver))
        return self.workers[-1]


class _StoppedError(Exception):
    pass


class NodeWorker(Worker):
    """One thread listens to the actor. Another sends to it, in order, and makes the calls that it relays."""

    def __init__(self, crew: Crew, main: Main, setup: object, deliver: Deliver) -> None:
        self._crew, self._deliver, self._mirror = crew, deliver, Mirror(crew.root)
        self.is_running = self._is_stopped = False
        self._storing = threading.Lock()
        self._cause = f"{WORKER_LOST} was stopped."
        self._opened: dict[int, Any] = {}
        self._actor: Any = None
        self._sender = Thinker()
        self._listener = threading.Thread(target=self._live, args=(main, setup), daemon=True)
        self._listener.start()

    def send(self, message: object) -> None:
        packed, _ = self._mirror.pack(message)
        self._sender.submit(partial(self._pass_on, packed))

    def provide(self, file: Path) -> None:
        self._sender.submit(partial(self._copy, file, self._mirror.place_of(file)))

    def stop(self) -> None:
        """Nothing more is written. The actor is gone once `join` returns."""
        with self._storing:
            self._is_stopped = True

    def join(self) -> None:
        self._listener.join()

    def cause_of_death(self) -> str:
        return self._cause

    def _live(self, main: Main, setup: object) -> None:
        try:
            self._find_room()
            for file in self._crew.asset_files:
                self._copy(file, (ASSETS, *file.relative_to(assets_folder()).parts))
            self.send((main, setup))
            self._deliver((self, Ready()))
            self._cause = self._listen()
            logger.warning("%s Each of its episodes gets up to %d tries.", self._cause, TRIES)
        except RobotrialError as error:
            self._deliver((self, error))
        except _StoppedError:
            pass
        finally:
            has_run, self.is_running, self._is_stopped = self.is_running, False, True
            self._sender.finish(self._close_relayed)
            with suppress(OSError):
                self._mirror.discard_unfinished()
            self._deliver((self, None))
            if has_run:
                with suppress(RayError):
                    ray.get(self._actor.stop.remote(), timeout=_TIDYING_S)
            ray.kill(self._actor)

    def _find_room(self) -> None:
        """Waits for as long as another worker keeps the job going."""
        deadline_s, trouble = (
            time.monotonic() + PATIENCE_S,
            "It is busy with other jobs, or has lost its nodes",
        )

        def check_patience() -> None:
            nonlocal deadline_s
            if any(worker.is_running for worker in self._crew.workers):
                deadline_s = time.monotonic() + PATIENCE_S
            elif time.monotonic() > deadline_s:
                raise RobotrialError(
                    f"The Ray cluster has had no room for a worker for {PATIENCE_S:g} s. {trouble}. "
                    "See `ray status`, then run the same command again."
                )

        while not self.is_running:
            self._actor = self._crew.make_actor()
            try:
                self._get(self._actor.start.remote(self._crew.variables, FOLDER_VARIABLE), check_patience)
                self.is_running = True
            except RayError as error:
                trouble = f"The last one did not start: {str(error).strip().splitlines()[-1]}"
                ray.kill(self._actor)
                check_patience()
                time.sleep(_CHECK_EVERY_S)

    def _listen(self) -> str:
        """Returns the cause of the worker's death."""
        try:
            while True:
                for packed in self._get(self._actor.receive.remote()):
                    if isinstance(packed, Died):
                        return packed.reason
                    self._take(packed)
        except RayError as error:
            return f"{WORKER_LOST} was lost with its Ray actor or node ({type(error).__name__})."

    def _take(self, packed: bytes | Piece) -> None:
        with self._storing:
            if self._is_stopped:
                raise _StoppedError
            if isinstance(packed, Piece):
                self._mirror.store(packed)
            elif isinstance(message := self._mirror.unpack(packed), Call):
                self._sender.submit(partial(self._answer, message))
            else:
                self._deliver((self, message))

    def _answer(self, call: Call) -> None:
        try:
            if call.method is None:
                self._close_relayed()
                self._opened[call.number], returned = self._crew.relayed[call.number](), Returned()
            else:
                method = getattr(self._opened[call.number], call.method)
                returned = Returned(method(*call.args, **call.options or {}))
        except Exception as error:
            returned = Returned(error=error)
        self._pass_on(self._mirror.pack(returned)[0])

    def _close_relayed(self) -> None:
        while self._opened:
            self._opened.popitem()[1].close()

    def _copy(self, file: Path, place: tuple[str, ...]) -> None:
        try:
            for piece in pieces_of(file, place):
                self._pass_on(piece)
        except OSError as error:
            self._deliver((self, ConfigError(f"Cannot read {file}: {error.strerror}. Restore it.")))

    def _pass_on(self, packed: bytes | Piece) -> None:
        if self._is_stopped:
            return
        try:
            self._get(self._actor.send.remote(packed))
        except _StoppedError:
            pass
        except RayError:
            ray.kill(self._actor)  # It may live on, and would wait for this message for ever.

    def _get(self, result: Any, meanwhile: Callable[[], None] = lambda: None) -> Any:
        while not self._is_stopped:
            with suppress(GetTimeoutError):
                return ray.get(result, timeout=_CHECK_EVERY_S)
            meanwhile()
        raise _StoppedError
