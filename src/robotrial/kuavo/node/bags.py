"""An episode as a rosbag, with the topics of the vendor's recorder. It needs no ROS."""

from functools import cache
from pathlib import Path

from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from robotrial.core.files import storage_errors
from robotrial.data.durable import move_durably
from robotrial.kuavo import topics
from robotrial.kuavo.definitions import PACKAGE, messages_of
from robotrial.kuavo.node import packing

_STATES = (topics.JOINTS, packing.JOINT_COMMAND, packing.GRIPPER.state.name)


class BagWriter:
    """It is NAME.bag.active, which nothing takes for a bag, until `keep` has put all of it on disk."""

    def __init__(self, path: Path, depth: bool) -> None:
        self.path, self._active = path, path.with_name(f"{path.name}.active")
        recorded = [*packing.COLOUR, *(packing.DEPTH if depth else ()), *_STATES]
        types = {topic: packing.PUBLISHED[topic] for topic in recorded} | packing.COMMANDS
        with storage_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._active.unlink(missing_ok=True)
            self._writer = Writer(self._active)
            self._writer.open()
        self._connections = {
            topic: self._writer.add_connection(topic, kind.replace("/", "/msg/"), typestore=_typestore())
            for topic, kind in types.items()
        }
        self.topics = frozenset(types)

    def write(self, topic: str, arrival_ns: int, data: bytes) -> None:
        with storage_errors(self.path):
            self._writer.write(self._connections[topic], arrival_ns, data)

    def keep(self, subfolder: str = "") -> None:
        with storage_errors(self.path):
            self._writer.close()
            move_durably(self._active, self.path.parent / subfolder / self.path.name)

    def close(self) -> None:
        """What has not been kept is thrown away."""
        with storage_errors(self.path):
            try:
                self._writer.abort()
            finally:
                self._active.unlink(missing_ok=True)


@cache
def _typestore() -> Typestore:
    store, texts = get_typestore(Stores.ROS1_NOETIC), messages_of()
    for name in ("jointData", "imuData", "endEffectorData", "sensorsData", "jointCmd"):
        store.register(get_types_from_msg(texts[name], f"{PACKAGE}/msg/{name}"))
    return store
