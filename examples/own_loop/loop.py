"""A simulator loop of your own, driven by a served policy. From the repository's root:

robotrial serve examples/own_loop/model.py:Reacher
python examples/own_loop/loop.py [--realtime]
"""

import argparse
import time
from pathlib import Path

import mujoco
import numpy as np

import robotrial

HERE = Path(__file__).parent
GOALS_M = [(0.2, 0.3), (0.3, -0.25)]
RANGES_RAD = {"shoulder_rad": (-3, 3), "elbow_rad": (-3, 3)}
STEP_S = 0.02
MAX_STEPS = 200


def main(address, realtime):
    model = mujoco.MjModel.from_xml_string((HERE / "arm.xml").read_text("utf-8"))
    data = mujoco.MjData(model)
    camera = robotrial.Renderer(model, 128, 128)
    hand_m = data.site("hand").xpos[:2]

    with robotrial.connect(address, preset=HERE / "arm.yaml", realtime=realtime, ranges=RANGES_RAD) as policy:
        print(policy.describe())
        for goal_m in GOALS_M:
            mujoco.mj_resetDataKeyframe(model, data, 0)
            data.mocap_pos[0, :2] = goal_m
            mujoco.mj_forward(model, data)
            policy.reset()
            steps = 0
            while (error_m := np.linalg.norm(hand_m - goal_m)) > 0.01 and steps < MAX_STEPS:
                next_step_s = time.monotonic() + STEP_S
                camera.update_scene(data, "top")
                data.ctrl = policy.act({"top": camera.render()}, "touch the red disc", [*data.qpos, *hand_m])
                mujoco.mj_step(model, data, round(STEP_S / model.opt.timestep))
                steps += 1
                if realtime:  # A real robot keeps its own time.
                    time.sleep(max(0, next_step_s - time.monotonic()))
            print(
                f"{error_m * 1000:.0f} mm from the goal after {steps} steps, {policy.held_steps} of them held"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("address", nargs="?", default="ws://127.0.0.1:10093")
    parser.add_argument("--realtime", action="store_true", help="keep moving while the policy thinks")
    main(**vars(parser.parse_args()))
