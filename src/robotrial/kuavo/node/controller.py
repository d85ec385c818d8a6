"""The robot's controller, as its clients know it: the commands that it obeys, and the arms' mode."""

import logging
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from robotrial.kuavo import messages, topics
from robotrial.kuavo.layout import Layout
from robotrial.kuavo.messages import MessageError
from robotrial.kuavo.node import packing
from robotrial.kuavo.node.rounds import Round
from robotrial.kuavo.node.vendor_sdk import IDLE_TOPICS
from robotrial.kuavo.ros.graph import Received

Reply = dict[str, Any]

_LAYOUT = Layout("rq2f85", "both")
_MAX_WARNINGS = 50

_log = logging.getLogger(__name__)


class Controller:
    """Only for the thread that owns the world. `record` is given each command that is obeyed.

    `repeats` packs the last command for each topic that repeats one, given a stamp.
    """

    _round: Round

    def __init__(self, record: Callable[[str, bytes], None]) -> None:
        self._record = record
        self._warned: set[str] = set()
        hearers: dict[str, Callable[[Any, float], None]] = {
            topics.ARM_COMMAND: self._hear_arms,
            packing.GRIPPER.command.name: self._hear_grips,
            topics.HEAD_COMMAND: self._hear_head,
            topics.BASE_COMMAND: self._hear_base,
            **{topic: partial(self._ignore, topic) for topic in IDLE_TOPICS},
        }
        self.subscriptions = {topic: partial(self._hear, topic, hear) for topic, hear in hearers.items()}
        self.services: dict[str, Callable[[Any], Reply]] = {
            topics.SET_ARM_MODE_SERVICE: self._set_arm_mode,
            topics.NEWER_ARM_MODE_SERVICE: self._set_arm_mode,
            topics.GET_ARM_MODE_SERVICE: lambda _: {"result": True, "mode": self._arm_mode},
            topics.DIRECT_CONTROL_SERVICE: lambda asked: {"result": True, "mode": asked.control_mode},
        }

    def begin(self, round_: Round) -> None:
        self._round, self._arm_mode = round_, topics.EXTERNAL_ARM_MODE
        self.repeats: dict[str, Callable[[int], bytes]] = {}

    def _hear(self, topic: str, hear: Callable[[Any, float], None], received: Received) -> None:
        try:
            hear(received.message, received.arrival_s)
        except MessageError as error:
            self._warn(f"A message on {topic} is ignored, as are any more like it. {error}")

    def _hear_arms(self, message: Any, now_s: float) -> None:
        arms_rad = _LAYOUT.arm_command(message)
        if self._arm_mode != topics.EXTERNAL_ARM_MODE:
            raise MessageError(
                f"The arms are in mode {self._arm_mode}. Call {topics.SET_ARM_MODE_SERVICE} with 2."
            )
        self._round.order_arms(arms_rad, now_s)
        self.repeats[packing.SYNCED_ARMS] = partial(packing.arm_command, arms_rad=arms_rad)
        self._record(topics.ARM_COMMAND, packing.arm_command(time.time_ns(), arms_rad))

    def _hear_grips(self, message: Any, now_s: float) -> None:
        grips, topic = _LAYOUT.gripper_command(message)[:, 0], packing.GRIPPER.command
        self._round.order_grips(grips, now_s)
        self._record(topic.name, packing.gripper(time.time_ns(), grips, topic))

    def _hear_head(self, message: Any, now_s: float) -> None:
        self._round.order_head(np.radians(messages.finite(messages.field(message, "joint_data"), 2)), now_s)

    def _hear_base(self, message: Any, _: float) -> None:
        self.repeats[packing.SYNCED_BASE] = partial(
            packing.base_command, target=messages.base_target(message)
        )
        self._ignore(topics.BASE_COMMAND)

    def _ignore(self, topic: str, *_: object) -> None:
        self._warn(
            f"{topic} moves nothing: this robot does not walk, and its arms follow {topics.ARM_COMMAND}."
        )

    def _warn(self, text: str) -> None:
        if text not in self._warned and len(self._warned) < _MAX_WARNINGS:
            self._warned.add(text)
            _log.warning(text)

    def _set_arm_mode(self, request: Any) -> Reply:
        if request.control_mode not in range(topics.EXTERNAL_ARM_MODE + 1):
            return {"result": False, "mode": self._arm_mode, "message": "The modes are 0, 1 and 2."}
        self._arm_mode = request.control_mode
        return {"result": True, "mode": self._arm_mode}
