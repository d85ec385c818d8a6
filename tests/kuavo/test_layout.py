from types import SimpleNamespace as Message

import numpy as np
import pytest

from robotrial.kuavo.layout import Layout
from robotrial.kuavo.messages import MessageError
from robotrial.sim.robots.specs import kuavo_spec


@pytest.mark.parametrize("which_arm", ["both", "left", "right"])
def test_bags_and_the_built_in_robot_share_a_spec(which_arm):
    layout = Layout("rq2f85", which_arm)
    assert layout.spec(10.0, (480, 640), depth=False) == kuavo_spec(layout.sides)


def test_hands_and_the_base_have_kuavos_names():
    spec = Layout("qiangnao", "left", only_arm=False, hand_motors=2).spec(10.0, (480, 640), depth=True)
    assert spec.state[6:] == ("zarm_l7_link", "left_qiangnao_1", "left_qiangnao_2")
    assert spec.action.names == (*spec.state, "cmd_pos_x", "cmd_pos_y", "cmd_pos_yaw", "ctrl_change_cmd")
    assert [gripper.column for gripper in spec.action.grippers] == [7, 8]
    assert spec.depth_cameras == ("head_cam_h", "wrist_cam_l")


@pytest.mark.parametrize(
    "names",
    [
        [f"arm_joint_{number}" for number in range(1, 15)],
        [f"zarm_{side}{number}_joint" for side in "lr" for number in range(1, 8)],
    ],
)
def test_arm_joints_go_by_name_and_else_by_order(names):
    command, expected = Layout("rq2f85", "both").arm_command, np.radians(np.arange(14)).reshape(2, 7)
    assert command(Message(name=names[::-1], position=range(13, -1, -1))) == pytest.approx(expected)
    assert command(Message(name=["joint"] * 14, position=range(14))) == pytest.approx(expected)


def test_grippers_go_by_name_and_need_only_the_chosen_side():
    swapped = Message(name=("right_gripper_joint", "left_gripper_joint"), position=(0.8, 0.2))
    assert Layout("rq2f85", "both").gripper_state(swapped).tolist() == [[0.25], [1]]
    right_only = Message(data=Message(name=["right_claw"], position=[30.0]))
    assert Layout("leju_claw", "right").gripper_command(right_only).tolist() == [[0.3]]
    with pytest.raises(MessageError, match="no position for joint left_claw"):
        Layout("leju_claw", "both").gripper_command(right_only)


def test_rospys_bytes_are_numbers():
    command = Message(left_hand_position=b"", right_hand_position=bytes([40, 100, 40, 40, 40, 40]))
    assert Layout("qiangnao", "right").gripper_command(command).tolist() == [[0.4]]
