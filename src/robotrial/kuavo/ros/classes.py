"""rospy's classes for messages and services, made from definitions where the system has none."""

import re
from functools import cache, lru_cache
from typing import Any

from robotrial.kuavo.definitions import PACKAGE, SERVICES, Release, field_lines, messages_of
from robotrial.kuavo.messages import MessageError
from robotrial.kuavo.ros.system import ros_module

MAX_DEFINITION_CHARACTERS = 100_000

_RULE = "=" * 80
_NAME = r"[A-Za-z]\w*"
_TYPE = re.compile(rf"{_NAME}/{_NAME}", re.ASCII)
_LINE = re.compile(rf"{_RULE}|MSG: {_TYPE.pattern}|(?:{_NAME}/)?{_NAME}(?:\[\d{{0,4}}\])? {_NAME}", re.ASCII)


@cache
def message_class(name: str, release: Release = "usual") -> Any:
    """For `package/Type`, of Kuavo's or a standard one."""
    package, _, bare = name.partition("/")
    if package != PACKAGE:
        return getattr(ros_module(f"{package}.msg"), bare)
    texts = {name: _own_text(name, release)}
    for used in (pending := [name]):
        for line in texts[used].splitlines():
            kind = line.split()[0].partition("[")[0]
            kind = f"{PACKAGE}/{kind}" if kind in messages_of(release) else kind
            if "/" in kind and kind not in texts:
                texts[kind] = _own_text(kind, release)
                pending.append(kind)
    others = "".join(f"\n{_RULE}\nMSG: {kind}\n{texts[kind]}" for kind in pending[1:])
    return _generate(name, texts[name] + others)


@cache
def service_class(name: str) -> Any:
    """For `package/Type`. Its `_request_class` and `_response_class` are what is sent each way."""
    package, _, bare = name.partition("/")
    if package != PACKAGE:
        return getattr(ros_module(f"{package}.srv"), bare)
    genmsg, (request, reply) = ros_module("genmsg"), SERVICES[bare]
    context = genmsg.MsgContext.create_default()
    spec = genmsg.msg_loader.load_srv_from_string(context, f"{request}\n---\n{reply}", name)
    members = {
        "_type": name,
        "_md5sum": genmsg.compute_md5(context, spec),
        "_request_class": _generate(f"{name}Request", request),
        "_response_class": _generate(f"{name}Response", reply),
    }
    return type(bare, (), members)


@lru_cache(maxsize=256)
def class_as_published(name: str, definition: str) -> Any:
    """A class that reads what a publisher says that it sends, in whichever release.

    genpy writes a definition into Python source and runs that, so it is given nothing but names.
    """
    if len(definition) > MAX_DEFINITION_CHARACTERS:
        raise MessageError(f"The definition of {name:.80} is over {MAX_DEFINITION_CHARACTERS} characters.")
    lines = field_lines(definition)
    if not _TYPE.fullmatch(name) or not all(map(_LINE.fullmatch, lines)):
        raise MessageError(f"The definition of {name!r:.80} is not a ROS message's. Check its publisher.")
    try:
        return _generate(name, "\n".join(lines) + "\n")
    except Exception as error:  # The generator's own errors are of many kinds.
        raise MessageError(f"The definition of {name} cannot be read: {error!r:.200}") from None


def _own_text(name: str, release: Release) -> str:
    package, _, bare = name.partition("/")
    if package == PACKAGE:
        return messages_of(release)[bare]
    return "\n".join(field_lines(message_class(name)._full_text.partition(_RULE)[0]))


def _generate(name: str, definition: str) -> Any:
    return ros_module("genpy.dynamic").generate_dynamic(name, definition)[name]
