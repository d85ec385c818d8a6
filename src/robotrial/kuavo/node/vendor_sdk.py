"""What `kuavo_humanoid_sdk`, which Kuavo's scripts use, looks for before it will start.

It asks for parts of the walking controller that those scripts never use. Here they exist, and do nothing.
"""

from robotrial.kuavo.ros.graph import Graph
from robotrial.kuavo.topics import BASE_SPEED_COMMAND, GAIT_COMMAND

IDLE_TOPICS = (
    "/kuavo_arm_target_poses",
    BASE_SPEED_COMMAND,
    "/cmd_pose",
    "/humanoid_mpc_foot_pose_target_trajectories",
    GAIT_COMMAND,
)
"""Each must have a subscriber."""
IDLE_SERVICES: dict[str, tuple[str, dict[str, object]]] = {
    "/humanoid_get_current_gait_name": ("getCurrentGaitName", {"success": True, "gait_name": "stance"}),
    "/get_mm_ctrl_frame": ("setMmCtrlFrame", {"result": True}),
    "/mobile_manipulator_get_mpc_control_mode": ("changeTorsoCtrlMode", {"result": True}),
    "/get_mm_wbc_arm_trajectory_control": ("changeArmCtrlMode", {"result": True}),
}
"""Each one's type and reply. A missing one costs seconds in every episode."""

_PARTS = [
    *(f"leg_{side}{number}" for side in "lr" for number in range(1, 7)),
    *(f"zarm_{side}{number}" for side in "lr" for number in range(1, 8)),
    "zhead_1",
    "zhead_2",
]
# The joints' names, which some releases read from the meshes. The world keeps their true limits itself.
_DESCRIPTION = "".join(
    f'<link name="{part}_link"><visual><geometry><mesh filename="{part}_joint.STL"/></geometry></visual>'
    f'</link><joint name="{part}_joint"><child link="{part}_link"/>'
    '<limit lower="-3.15" upper="3.15"/></joint>'
    for part in _PARTS
)
_PARAMETERS = {
    "/robot_version": 45,
    "/legRealDof": 12,
    "/waistRealDof": 0,
    "/armRealDof": 14,
    "/headRealDof": 2,
    "/com_height": 0.82,
    "/kuavo_configuration": "{}",
    "/humanoid_description": f'<robot name="kuavo">{_DESCRIPTION}</robot>',
}


def satisfy_sdk(graph: Graph) -> None:
    """Whatever the master already has is left as it is."""
    for name, value in _PARAMETERS.items():
        if graph.parameter(name) is None:
            graph.set_parameter(name, value)
    graph.alias("/humanoid_gait_switch_by_name", GAIT_COMMAND)
