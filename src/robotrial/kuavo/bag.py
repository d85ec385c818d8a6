"""Reading a ROS 1 bag (format 2.0) a chunk at a time, each message by the definition that the bag embeds.

`rosbags` deserialises the messages. Its reader is not used: it keeps an object for every message in the bag,
so that memory grows with a bag's length.
"""

import bz2
import struct
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

from lz4.frame import LZ4FrameDecompressor
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from robotrial.core.errors import RobotrialError
from robotrial.kuavo.definitions import field_lines
from robotrial.kuavo.messages import MessageError

MAX_RECORD_BYTES = 256 << 20
SECOND_NS = 10**9

_MAGIC = b"#ROSBAG V2.0\n"
_DECOMPRESSORS = {b"bz2": bz2.BZ2Decompressor, b"lz4": LZ4FrameDecompressor}
_MESSAGE_OP, _CONNECTION_OP = b"\4\0\0\0op=\2", b"\4\0\0\0op=\7"
_ONE, _TWO, _THREE = struct.Struct("<I"), struct.Struct("<II"), struct.Struct("<III")
_REINDEX = "Copy it again, or mend it with `rosbag reindex`."

_Value = TypeVar("_Value")


class BagError(RobotrialError):
    """A bag cannot be used. Others still can."""


class MessageType:
    """One layout. It has a store of its own, since a type's name means other fields in other releases."""

    def __init__(self, name: str, definition: str) -> None:
        self._name = name.replace("/", "/msg/")
        self._store = get_typestore(Stores.EMPTY)
        # `rosbags` refuses constants that are not in capitals, as the claw's kError.
        types = get_types_from_msg("\n".join(field_lines(definition)) + "\n", self._name)
        self._store.register(types)
        _, fields = types[self._name]
        self.is_stamped = any(kind == "std_msgs/msg/Header" for _, (_, kind) in fields[:1])

    def deserialize(self, data: memoryview) -> Any:
        try:
            return self._store.deserialize_ros1(data, self._name)
        except Exception as error:  # Generated code, which raises whatever bad bytes lead it to.
            raise MessageError(f"The message does not fit its definition: {error}") from None


_message_type = cache(MessageType)


class Message(NamedTuple):
    """Not yet deserialised. `stamp_ns` is its header's, or 0."""

    arrival_ns: int
    stamp_ns: int
    topic: str
    type: MessageType
    data: memoryview


class _Connection(NamedTuple):
    topic: str
    type_name: str
    definition: bytes


class _Chunk(NamedTuple):
    start_ns: int
    position: int
    connections: frozenset[int]
    messages: int


_arrival = attrgetter("arrival_ns")


class Bag:
    """An open bag. `counts` has the number of messages on each topic."""

    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.path, self._file = path, file
        self.counts: Counter[str] = Counter()
        self.end_ns = 0
        self._connections: dict[int, _Connection] = {}
        with self._reading("header"):
            if file.read(len(_MAGIC)) != _MAGIC:
                raise BagError(f"{path} does not begin as a ROS 1 bag does. Check that it is the right file.")
            header, _ = self._record()
            index_at, size = _number(header[b"index_pos"]), path.stat().st_size
        if header.get(b"encryptor"):
            raise BagError(f"{path} is encrypted. Run `rosbag decrypt` on it.")
        if not index_at:
            raise BagError(f"{path} has no index: its recording was cut short. Run `rosbag reindex` on it.")
        if index_at > size:
            raise BagError(
                f"{path} is truncated: it has {size} bytes, and its index begins at {index_at}. {_REINDEX}"
            )
        with self._reading("index"):
            file.seek(index_at)
            self._read_connections(_number(header[b"conn_count"]))
            self._chunks = sorted(self._read_chunk_list(_number(header[b"chunk_count"])))
        if not self._chunks:
            raise BagError(f"{path} holds no messages. Record it again, or remove it.")
        self.start_ns = self._chunks[0].start_ns

    def seconds(self, time_ns: int) -> float:
        """From the bag's start, as players show it."""
        return round((time_ns - self.start_ns) / SECOND_NS, 3)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """In order of arrival, reading each chunk once."""
        types = self._types(topics)
        pending: list[Message] = []
        for chunk in self._chunks:
            if not chunk.connections.isdisjoint(types):
                earlier = bisect_left(pending, chunk.start_ns, key=_arrival)
                yield from pending[:earlier]
                pending = sorted(pending[earlier:] + self._read_chunk(chunk, types), key=_arrival)
        yield from pending

    def read(self, message: Message, decode: Callable[[Any], _Value]) -> _Value:
        """What `decode` makes of it. An error says which message it was."""
        try:
            return decode(message.type.deserialize(message.data))
        except MessageError as error:
            time_s = self.seconds(message.arrival_ns)
            raise BagError(f"{self.path}, {message.topic} at {time_s:.2f} s: {error}") from None

    def sample(self, topics: Collection[str], places: int) -> Iterator[Message]:
        """Some messages of each topic, from `places` evenly spread through the bag."""
        types, chosen = self._types(topics), set()
        for topic in topics:
            numbers = self._types([topic]).keys()
            chunks = [chunk for chunk in self._chunks if not chunk.connections.isdisjoint(numbers)]
            for place in range(places):
                time_ns = self.start_ns + (self.end_ns - self.start_ns) * (2 * place + 1) // (2 * places)
                chosen.add(chunks[max(0, bisect_left(chunks, (time_ns,)) - 1)])
        for chunk in sorted(chosen):
            yield from self._read_chunk(chunk, types)

    def _types(self, topics: Collection[str]) -> dict[int, MessageType]:
        types = {}
        for number, (topic, name, definition) in self._connections.items():
            if topic in topics:
                try:
                    types[number] = _message_type(name, definition.decode(errors="replace"))
                except Exception as error:  # The parser's own errors are of many kinds.
                    raise BagError(
                        f"{self.path}, {topic}: the definition of {name} cannot be read: {error!r:.200}"
                    ) from None
        return types

    def _read_connections(self, count: int) -> None:
        for _ in range(count):
            header, data = self._record()
            details = _fields(data)
            self._connections[_number(header[b"conn"])] = _Connection(
                "/" + header[b"topic"].decode().strip("/"),
                details[b"type"].decode(),
                details[b"message_definition"],
            )

    def _read_chunk_list(self, count: int) -> Iterator[_Chunk]:
        shared: dict[frozenset[int], frozenset[int]] = {}
        for _ in range(count):
            header, data = self._record()
            counts = dict(_TWO.iter_unpack(data))
            for number, messages in counts.items():
                self.counts[self._connections[number].topic] += messages
            if numbers := frozenset(counts):
                self.end_ns = max(self.end_ns, _time_ns(header[b"end_time"]))
                start_ns, position = _time_ns(header[b"start_time"]), _number(header[b"chunk_pos"])
                yield _Chunk(start_ns, position, shared.setdefault(numbers, numbers), sum(counts.values()))

    def _read_chunk(self, chunk: _Chunk, types: dict[int, MessageType]) -> list[Message]:
        messages = []
        with self._reading(f"chunk at byte {chunk.position} ({self.seconds(chunk.start_ns)} s)"):
            self._file.seek(chunk.position)
            header, data = self._record()
            if header[b"compression"] != b"none":
                decompressor = _DECOMPRESSORS[header[b"compression"]]()
                data = decompressor.decompress(data, min(_number(header[b"size"]) + 1, MAX_RECORD_BYTES))
                if not decompressor.eof:
                    raise EOFError
            view = memoryview(data)
            records = (self._record() for _ in chunk.connections)
            indexes = {_number(header[b"conn"]): index for header, index in records}
            indexed = sum(map(len, indexes.values())) // _THREE.size
            if indexes.keys() != chunk.connections or indexed != chunk.messages:
                raise ValueError
            for number in sorted(indexes.keys() & types):
                topic, kind = self._connections[number].topic, types[number]
                for seconds, nanoseconds, offset in _THREE.iter_unpack(indexes[number]):
                    payload = view[_message_at(data, offset)]
                    stamp_ns = _time_ns(payload, 4) if kind.is_stamped else 0
                    messages.append(
                        Message(seconds * SECOND_NS + nanoseconds, stamp_ns, topic, kind, payload)
                    )
        return messages

    def _record(self) -> tuple[dict[bytes, bytes], bytes]:
        return _fields(self._block()), self._block()

    def _block(self) -> bytes:
        (size,) = _ONE.unpack(self._file.read(_ONE.size))
        if size > MAX_RECORD_BYTES or len(data := self._file.read(size)) < size:
            raise EOFError
        return data

    @contextmanager
    def _reading(self, part: str) -> Iterator[None]:
        try:
            yield
        except (struct.error, EOFError, KeyError, ValueError, OSError, RuntimeError):
            raise BagError(f"{self.path}: its {part} is truncated or damaged. {_REINDEX}") from None


@contextmanager
def open_bag(path: Path) -> Iterator[Bag]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise BagError(f"Cannot read {path}: {error.strerror}. Check it and its permissions.") from None
    with file:
        yield Bag(path, file)


def _fields(header: bytes) -> dict[bytes, bytes]:
    fields, start = {}, 0
    while start < len(header):
        end = _block_end(header, start)
        name, value = header[start + _ONE.size : end].split(b"=", 1)
        fields[name], start = value, end
    return fields


def _message_at(chunk: bytes, offset: int) -> slice:
    """Where the data lie of the message at `offset`. Its connection's record may come first."""
    while True:
        header_end = _block_end(chunk, offset)
        end = _block_end(chunk, header_end)
        if chunk.find(_MESSAGE_OP, offset, header_end) >= 0:
            return slice(header_end + _ONE.size, end)
        if chunk.find(_CONNECTION_OP, offset, header_end) < 0:
            raise ValueError
        offset = end


def _block_end(data: bytes, start: int) -> int:
    return start + _ONE.size + _ONE.unpack_from(data, start)[0]


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _time_ns(data: bytes | memoryview, offset: int = 0) -> int:
    seconds, nanoseconds = _TWO.unpack_from(data, offset)
    return seconds * SECOND_NS + nanoseconds
